#!/usr/bin/env bash
# RUSTDOC. Compiles each doctest to a program of its own below KILLRATE_DOCTESTS, and runs none.
# Without that variable, no doctest is wanted. KILLRATE_DOCTEST_FILTERS may narrow them.
# It is ignored beside the user's own filter, since rustdoc takes what matches either.
case " $* " in
*" --test "*) [ -n "${KILLRATE_DOCTESTS:-}" ] || exit 0 ;;
*) exec rustdoc "$@" ;;
esac
"${0%/*}/record.sh" "$CARGO_MANIFEST_DIR"
export RUSTC_BOOTSTRAP=1
case " $* " in
*" --test-args "*) ;;
*) set -- "$@" --test-args "${KILLRATE_DOCTEST_FILTERS:-}" ;;
esac
if rustdoc -Zunstable-options --verbose --help | grep -q -e '--merge-doctests'; then
    set -- "$@" --merge-doctests=no
fi
case " $* " in
*" --cap-lints"*) ;;
*) set -- "$@" --cap-lints allow ;;
esac
if [ -n "${KILLRATE_SWITCH_CRATE:-}" ]; then
    set -- "$@" --extern "killrate_switch=$KILLRATE_SWITCH_CRATE/libkillrate_switch.rlib" \
        -L "$KILLRATE_SWITCH_CRATE"
fi
# Stripping spares each doctest the linking of the standard library's debug information.
exec rustdoc "$@" -Cstrip=debuginfo -Zunstable-options --no-run --persist-doctests "$KILLRATE_DOCTESTS"
