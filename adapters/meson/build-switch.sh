#!/bin/sh
# Builds the switch and the fork server beside this script, with the compiler that Meson would take.
set -e
cd "${0%/*}"
for part in switch server; do
    ${CC:-${CXX:-cc}} -x c -std=gnu11 -O2 -fPIC -w -c "$part.c" -o "$part.o"
done
ar rc server.a server.o
