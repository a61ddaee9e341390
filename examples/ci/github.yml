# Save as .github/workflows/killrate.yml.
name: killrate

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --since needs the history
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install killrate and the project
        env:
          KILLRATE_SOURCE: ${{ vars.KILLRATE_SOURCE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libsqlite3-dev libjansson-dev libyaml-dev libexpat1-dev \
            libxxhash-dev libcurl4-openssl-dev
          pip install "${KILLRATE_SOURCE:?set the repository variable KILLRATE_SOURCE}"
          pip install -e . pytest
      - uses: actions/cache@v4
        with:
          path: .killrate-cache
          key: killrate-${{ github.run_id }}
          restore-keys: killrate-

      - uses: actions/cache/restore@v4
        with:
          path: .killrate/reach.txt
          key: reach-${{ github.event.pull_request.base.sha }}
          restore-keys: reach-

      - name: Gate
        if: github.event_name == 'pull_request'
        run: killrate gate --since "origin/$GITHUB_BASE_REF"
      - name: Admit new tests
        if: github.event_name == 'pull_request'
        shell: bash # with pipefail, so that tee keeps the exit code
        run: killrate admit --since "origin/$GITHUB_BASE_REF" | tee -a "$GITHUB_STEP_SUMMARY" "$RUNNER_TEMP/admit.md"
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          if grep -qs '^|' "$RUNNER_TEMP/admit.md"; then
            gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/admit.md"
          fi

      - name: Refresh reach
        if: github.event_name == 'push'
        run: killrate reach
      - uses: actions/cache/save@v4
        if: github.event_name == 'push'
        with:
          path: .killrate/reach.txt
          key: reach-${{ github.sha }}

      - name: Nightly
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: killrate gate --nightly
      - name: Measure
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: killrate run
