# shellcheck shell=bash
# The sandbox in which `killrate draft` runs candidates.
need_program bwrap bubblewrap
