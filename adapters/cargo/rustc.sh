#!/usr/bin/env bash
# RUSTC_WRAPPER. Lints are off, so that deny(warnings) rejects neither the switch nor a mutant.
# These scripts need bash, since sh drops a variable such as CARGO_BIN_EXE_my-tool.
case " $* " in
*" --cap-lints"*) ;;
*) set -- "$@" --cap-lints allow ;;
esac
if [ -n "${KILLRATE_SWITCH_CRATE:-}" ]; then
    set -- "$@" --extern "killrate_switch=$KILLRATE_SWITCH_CRATE/libkillrate_switch.rlib" \
        -L "$KILLRATE_SWITCH_CRATE"
fi
exec "$@"
