#!/usr/bin/env bash
# RUSTC_WRAPPER. Lints are off, so that deny(warnings) rejects neither the switch nor a mutant.
# Debug information is left out here and not in the profile, or cargo would refuse the dependencies
# that the user has compiled. KILLRATE_INCREMENTAL may name the folder for rustc's own cache.
# These scripts need bash, since sh drops a variable such as CARGO_BIN_EXE_my-tool.
arguments=() previous='' folder='' suffix=''
for argument; do
    case $previous/$argument in
    --out-dir/*) folder=$argument ;;
    -C/extra-filename=*) suffix=${argument#*=} ;;
    -C/incremental=*) argument=incremental=${KILLRATE_INCREMENTAL:-${argument#*=}} ;;
    -C/debuginfo=*) argument=debuginfo=0 ;;
    esac
    arguments+=("$argument")
    previous=$argument
done
set -- "${arguments[@]}"
# What is to be compiled again may be a link to another build's file, which must stay as it is.
for output in "$folder"/lib*"$suffix".{rlib,rmeta,so}; do
    if [ -n "$suffix" ] && [ -L "$output" ]; then
        rm "$output"
    fi
done
case " $* " in
*" --cap-lints"*) ;;
*) set -- "$@" --cap-lints allow ;;
esac
case " $* " in
*" strip="*) ;;
*) set -- "$@" -C strip=debuginfo ;;
esac
if [ -n "${KILLRATE_SWITCH_CRATE:-}" ]; then
    set -- "$@" --extern "killrate_switch=$KILLRATE_SWITCH_CRATE/libkillrate_switch.rlib" \
        -L "$KILLRATE_SWITCH_CRATE"
fi
exec "$@"
