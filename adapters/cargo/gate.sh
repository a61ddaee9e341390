#!/usr/bin/env bash
# Cargo's runner for `killrate gate`. KILLRATE_GATE has a file for each libtest program, with the
# names to leave out, and NAME.out for any other program to leave out. Lines that start with the
# record separator tell killrate what runs.
program=$1
shift
unwanted=$KILLRATE_GATE/${program##*/}
printf '\036program %s\n' "${program##*/}"
listing=--list exact=--exact
for word; do
    [ "$word" != --list ] || listing=
    [ "$word" != --exact ] || exact=
done
[ ! -f "$unwanted.out" ] || exit 0
if [ ! -f "$unwanted" ]; then
    [ -n "$listing" ] || exit 0
    exec "$program" "$@"
fi

# shellcheck disable=SC2086 # an empty variable stands for no word
"$program" "$@" $listing >"$unwanted.all" || exec "$program" "$@"
sed -n 's/: test$//p' "$unwanted.all" >"$unwanted.tests"
kept=$(grep -vxFf "$unwanted" "$unwanted.tests")
if [ "${#kept}" -gt "$(($(getconf ARG_MAX) / 2))" ]; then
    : >"$unwanted"
fi
grep -vxFf "$unwanted" "$unwanted.tests" | sed "s/^/$(printf '\036')test /"
grep -xFf "$unwanted" "$unwanted.tests" | sed "s/^/$(printf '\036')out /"
[ -n "$listing" ] || exit 0
grep -qxFf "$unwanted" "$unwanted.tests" || exec "$program" "$@"
[ -n "$kept" ] || exit 0
set -f
# shellcheck disable=SC2086 # names hold no spaces
exec "$program" "$@" $exact $kept
