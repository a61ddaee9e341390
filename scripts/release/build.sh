#!/usr/bin/env bash
# Builds the release files in dist/, all around one binary that needs only glibc 2.28.
# It links Debian 12's static libraries, so run it there.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh

glibc=2.28
build=$PWD/build-release
tools=$build/tools

need_build_tools
need_packages file dpkg-dev
need_python scripts/release/requirements.txt "$tools"

# Zig's C compiler has the headers and symbols of each glibc. Those of the other libraries are the
# system's.
zig=$(echo "$tools"/lib/python3*/site-packages/ziglang)
cat >"$tools/bin/portable-cc" <<EOF
#!/bin/sh
exec "$zig/zig" cc -target $(uname -m)-linux-gnu.$glibc \\
    -idirafter /usr/include -idirafter /usr/include/$(cc -print-multiarch) "\$@"
EOF
chmod +x "$tools/bin/portable-cc"
export PATH=$tools/bin:$PATH

rm -rf "$build/files"
CC=portable-cc pip wheel --quiet --disable-pip-version-check --wheel-dir "$build/files" \
    --config-settings build-dir="$build/cmake" \
    --config-settings cmake.define.KILLRATE_PORTABLE=ON \
    --config-settings cmake.define.COMPILER_LICENCE="$zig/LICENSE" .
rm -rf dist
auditwheel repair --plat "manylinux_${glibc/./_}_$(uname -m)" --only-plat --wheel-dir dist \
    "$build"/files/*.whl
cpack --config "$build/cmake/CPackConfig.cmake" -B "$build/files"
cp "$build"/files/*.{deb,tar.gz,tgz} dist
cd dist
sha256sum -- * >"$build/files/SHA256SUMS"
cp "$build/files/SHA256SUMS" .
cat SHA256SUMS
