#!/usr/bin/env bash
# Says which job to run, and the cache key for a build of this action's source.
set -euo pipefail

case ${JOB:-$GITHUB_EVENT_NAME} in
pull-request | pull_request) job=pull-request ;;
merge | push) job=merge ;;
nightly | schedule | workflow_dispatch) job=nightly ;;
*)
    echo "::error::killrate has no job for '${JOB:-$GITHUB_EVENT_NAME}';" \
        "set the input 'job' to pull-request, merge or nightly"
    exit 2
    ;;
esac

cd "$(dirname "$0")/.."
hash=$(find CMakeLists.txt cmake src adapters page /etc/os-release -xtype f -print0 | sort -z |
    xargs -0 sha256sum | sha256sum | cut -c1-32)
printf 'job=%s\nbuild-key=killrate-build-%s-%s\n' "$job" "$(uname -m)" "$hash" >>"$GITHUB_OUTPUT"
