# shellcheck shell=bash
# The toolchains and test frameworks of the tests of compiled projects.

need_packages g++ libgtest-dev catch2
need_program clang clang
need_program meson meson
need_program ninja ninja-build
need_program go golang-go
need_program cargo cargo
