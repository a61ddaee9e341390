# shellcheck shell=bash
# actionlint, which checks examples/ci/github.yml. Debian and Ubuntu do not package it.

if ! command -v actionlint >/dev/null && [ ! -x build/actionlint/bin/actionlint ]; then
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes -p "$PWD/build/actionlint" -c conda-forge \
            actionlint=1.7.12 >&2
    else
        # Newer versions need a newer Go than Debian 12's.
        need_program go golang-go
        GOBIN=$PWD/build/actionlint/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.4
    fi
fi
export PATH=$PATH:$PWD/build/actionlint/bin
