#!/usr/bin/env bash
# rustdoc starts this in place of each doctest's program, so its report shows which ones run, and
# which must fail. A program of merged doctests writes that report itself, and starts the one that
# the variable names for each of them.
[[ $1 =~ /merged_doctest_[0-9_]+/[^/]*$ ]] || exit 0
RUSTDOC_DOCTEST_BIN_PATH=true "$1"
# Its folder has the same name for every package, and also stays behind if merging fails.
mv -T "${1%/*}" "$(mktemp -d "$KILLRATE_DOCTESTS/merged.XXXXXXXX")"
