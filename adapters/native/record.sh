#!/bin/sh
# A build tool starts this in place of a test program. It runs nothing, and notes how the program
# would have been started. src/runners/native/recording.c reads the note.
set -e
record=$(mktemp "$KILLRATE_RECORDS/XXXXXXXX")
{
    printf '%s\0' "$(pwd -P)" $# "$@"
    # The shell itself drops variables whose names hold a hyphen.
    cat /proc/$$/environ
} >"$record"
[ -z "${KILLRATE_KEEP_PROGRAM:-}" ] || ln "$1" "$record.program" 2>/dev/null || cp "$1" "$record.program"
