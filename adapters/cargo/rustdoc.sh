#!/usr/bin/env bash
# RUSTDOC. Compiles the doctests to programs below KILLRATE_DOCTESTS, and runs none.
# Without that variable, it only notes the package. KILLRATE_DOCTEST_FILTERS may narrow them.
# It is ignored beside the user's own filter, since rustdoc takes what matches either.
# KILLRATE_DOCTEST_MERGE may say whether they share a program, if this rustdoc lets one choose.
case " $* " in
*" --test "*) "${0%/*}/record.sh" "$CARGO_MANIFEST_DIR" ;;
*) exec rustdoc "$@" ;;
esac
[ -n "${KILLRATE_DOCTESTS:-}" ] || exit 0
export RUSTC_BOOTSTRAP=1
case " $* " in
*" --test-args "*) ;;
*) set -- "$@" --test-args "${KILLRATE_DOCTEST_FILTERS:-}" ;;
esac
help=$(rustdoc -Zunstable-options --verbose --help)
case $help in
*--merge-doctests*) set -- "$@" ${KILLRATE_DOCTEST_MERGE:+"--merge-doctests=$KILLRATE_DOCTEST_MERGE"} ;;
esac
case $help in
*--test-runtool*) tool=--test-runtool ;;
*) tool=--runtool ;;
esac
arguments=("$tool" "${0%/*}/doctest.sh")
while [ $# -gt 0 ]; do
    case $1 in
    "$tool" | "$tool-arg") shift ;;
    *) arguments+=("$1") ;;
    esac
    shift
done
set -- "${arguments[@]}"
case " $* " in
*" --cap-lints"*) ;;
*) set -- "$@" --cap-lints allow ;;
esac
if [ -n "${KILLRATE_SWITCH_CRATE:-}" ]; then
    set -- "$@" --extern "killrate_switch=$KILLRATE_SWITCH_CRATE/libkillrate_switch.rlib" \
        -L "$KILLRATE_SWITCH_CRATE"
fi
if [ "${KILLRATE_DOCTEST_MERGE:-}" = auto ] && [ -d "${KILLRATE_INCREMENTAL:-}" ]; then
    set -- "$@" "-Cincremental=$KILLRATE_INCREMENTAL/doctests-$CARGO_PKG_NAME"
fi
# Stripping spares each doctest the linking of the standard library's debug information.
exec rustdoc "$@" -Cstrip=debuginfo -Zunstable-options --persist-doctests "$KILLRATE_DOCTESTS"
