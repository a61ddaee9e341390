#!/usr/bin/env bash
# Puts killrate on the PATH of the later steps: from TARBALL, the cache, or this action's source.
set -euo pipefail

prefix=$RUNNER_TEMP/killrate
source=$(dirname "$0")/..
mkdir -p "$prefix"
if [[ $TARBALL == http*://* ]]; then
    curl --fail --silent --show-error --location --retry 3 --output "$prefix.tar.gz" "$TARBALL"
    TARBALL=$prefix.tar.gz
fi
if [ -n "$TARBALL" ]; then
    tar -xzf "$TARBALL" -C "$prefix" --strip-components 1
elif ! "$prefix/bin/killrate" --version >/dev/null 2>&1; then
    # shellcheck source=scripts/setup.sh
    source "$source/scripts/setup.sh"
    need_build_tools
    # A cached build must not need a library that only this job installed.
    cmake -S "$source" -B "$prefix-build" -G Ninja -DKILLRATE_PORTABLE=ON
    cmake --build "$prefix-build"
    cmake --install "$prefix-build" --prefix "$prefix" --strip
fi
echo "$prefix/bin" >>"$GITHUB_PATH"
