#!/bin/sh
# For -toolexec. A test program that will not run is compiled and vetted, but not linked.
if [ "${1##*/} ${2:-}" = "link -o" ]; then
    exec touch "$3"
fi
exec "$@"
