#!/usr/bin/env bash
# Installs each file of dist/ in a bare Debian root, and ranks a project with it. Needs root.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh

most_install_s=10
bare=$PWD/build-release/bare
root=$PWD/build-release/root

# inside SCRIPT: runs it in the root, with no network.
inside() {
    unshare --net --pid --fork --mount-proc="$root/proc" chroot "$root" \
        env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/usr/sbin LANG=C.UTF-8 sh -euc "$1"
}

# install_in_time NAME SCRIPT
install_in_time() {
    local start took_ms
    start=$(date +%s%3N)
    inside "$2"
    took_ms=$(($(date +%s%3N) - start))
    echo "$1: installed in $took_ms ms"
    [ "$took_ms" -lt $((most_install_s * 1000)) ]
}

# ranks PROJECT COMMAND
ranks() {
    local verdicts
    verdicts=$(inside "cd /projects/$1 && $2 run --quiet --fresh --format json" |
        python3 -c 'import json, sys; print(*(t["verdict"] for t in json.load(sys.stdin)["tests"]))')
    echo "$2 on $1: $verdicts"
    [ "$verdicts" = "KEEP TAUTOLOGY" ]
}

(cd dist && sha256sum --check SHA256SUMS)
need_packages debootstrap
need_program npm npm
if [ ! -d "$bare" ]; then
    rm -rf "$bare.new"
    debootstrap --variant=minbase --include=python3,python3-venv bookworm "$bare.new" >/dev/null
    mv "$bare.new" "$bare"
fi
rm -rf "$root"
cp -a "$bare" "$root"
cp -r dist "$root/dist"
cp -r tests/projects/first_run "$root/projects"
inside 'python3 -m venv /venv'
python3 -m pip install --quiet --disable-pip-version-check --python-version 3.11 \
    --only-binary :all: --target "$root/venv/lib/python3.11/site-packages" \
    "$(grep '^pytest==' tests/requirements.txt)"

install_in_time wheel '/venv/bin/pip install --quiet --disable-pip-version-check /dist/*.whl'
ranks python 'VIRTUAL_ENV=/venv /venv/bin/killrate'

# Node and npm come from this machine's own installation, without the system's packages.
node=$(realpath "$(command -v node)")
cp "$node" "$root/usr/local/bin/node"
cp -rL "$(dirname "$(realpath "$(command -v npm)")")/.." "$root/usr/local/lib/npm"
ln -s ../lib/npm/bin/npm-cli.js "$root/usr/local/bin/npm"
install_in_time npm 'cd /projects/node && npm install --silent --offline --save-dev /dist/*.tgz'
ranks node 'npm exec --offline -- killrate'

install_in_time tarball 'tar -xzf /dist/*.tar.gz -C /opt --strip-components 1'
install_in_time deb 'dpkg --install /dist/*.deb >/dev/null'
for copy in /venv/bin /opt/bin /projects/node/node_modules/.bin; do
    inside "cmp $copy/killrate /usr/bin/killrate"
done
echo "all four hold the same program"
rm -rf "$root"
