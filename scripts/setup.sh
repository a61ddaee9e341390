# shellcheck shell=bash
# Functions that install what is missing, for ./dev and scripts/extras/.

# in_turn COMMAND...: CI runs two ./dev at once, and only one may install at a time.
in_turn() {
    flock --close "${BASH_SOURCE[0]}" "$@"
}

# need_packages NAME...: Debian packages.
need_packages() {
    local missing=() name sudo=()
    if ! command -v dpkg-query >/dev/null; then
        echo "note: not Debian or Ubuntu, so make sure of these yourself: $*" >&2
        return
    fi
    for name in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] ||
            missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    echo "installing ${missing[*]}" >&2
    [ -n "${package_lists_are_fresh:-}" ] || in_turn "${sudo[@]}" apt-get update -qq >&2
    package_lists_are_fresh=1
    in_turn "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}" >/dev/null
}

# need_program PROGRAM PACKAGE...: leaves alone a program that came from elsewhere.
need_program() {
    command -v "$1" >/dev/null || need_packages "${@:2}"
}

need_build_tools() {
    need_packages build-essential pkg-config ca-certificates git libsqlite3-dev libjansson-dev \
        libyaml-dev libexpat1-dev libxxhash-dev libcurl4-openssl-dev libcmocka-dev
    need_program cmake cmake
    need_program ninja ninja-build
    need_program npm npm
}

# need_python REQUIREMENTS [FOLDER]: installs the file's packages into .venv, or that environment.
need_python() {
    local stamp venv=${2:-.venv}
    stamp=$venv/installed-$(sha256sum <"$1" | cut -c1-16)
    [ ! -f "$stamp" ] || return 0
    if [ ! -x "$venv/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
        python3 -m venv "$venv"
    fi
    in_turn "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$1" >&2
    touch "$stamp"
}
