# shellcheck shell=bash
# Browsers for the report page, and what the tests of the packages and completions use.

# Ubuntu's packages only install snaps, so a browser that is there already serves instead.
command -v google-chrome >/dev/null || need_program chromium chromium
command -v firefox >/dev/null || need_program firefox-esr firefox-esr
need_python tests/requirements-browser.txt
need_packages dpkg-dev file fish groff-base zsh
