#!/usr/bin/env bash
# Runs the commands of JOB, and names the comment and the SARIF file that they wrote.
set -euo pipefail

results=$(mktemp -d "$RUNNER_TEMP/killrate-results-XXXXXX")
name_results() {
    [ ! -s "$results/admit.md" ] || echo "comment=$results/admit.md" >>"$GITHUB_OUTPUT"
    [ ! -s "$results/killrate.sarif" ] || echo "sarif=$results/killrate.sarif" >>"$GITHUB_OUTPUT"
}
trap name_results EXIT

case $JOB in
pull-request)
    base=origin/${GITHUB_BASE_REF:?the pull-request job needs a pull_request event}
    killrate gate --since "$base"
    killrate admit --since "$base" --format markdown --sarif "$results/killrate.sarif" |
        tee -a "$GITHUB_STEP_SUMMARY" "$results/admit.md"
    ;;
merge) killrate reach ;;
nightly)
    killrate gate --nightly
    killrate run --sarif "$results/killrate.sarif"
    ;;
esac
