# shellcheck shell=bash
# A browser for the report page, and what the tests of the packages and completions use.

# Ubuntu's package only installs a snap, so a Chrome that is there already serves instead.
command -v google-chrome >/dev/null || need_program chromium chromium
need_python tests/requirements-browser.txt
need_packages dpkg-dev file fish groff-base zsh
