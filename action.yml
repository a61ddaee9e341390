name: killrate
description: Run the gate, judge a pull request's new tests, and measure the suite each night.

inputs:
  job:
    description: pull-request, merge or nightly. By default the event decides.
    default: ""
  tarball:
    description: >-
      The path or URL of a release tarball. By default killrate is built from this action's own
      source, once, and cached.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  comment:
    description: Whether to keep a comment on the pull request. Needs `pull-requests` write access.
    default: "true"
  upload-sarif:
    description: Whether to send findings to code scanning. Needs `security-events` write access.
    default: "false"
  token:
    description: The token that comments.
    default: ${{ github.token }}

outputs:
  sarif:
    description: The path of the SARIF file, if the job wrote one.
    value: ${{ steps.run.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        JOB: ${{ inputs.job }}
      run: '"$GITHUB_ACTION_PATH/action/plan.sh"'

    - id: built
      if: inputs.tarball == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/killrate
        key: ${{ steps.plan.outputs.build-key }}
    - shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
      run: '"$GITHUB_ACTION_PATH/action/install.sh"'
    - if: inputs.tarball == '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/killrate
        key: ${{ steps.plan.outputs.build-key }}

    - uses: actions/cache@v4
      with:
        path: ${{ inputs.working-directory }}/.killrate-cache
        key: killrate-store-${{ inputs.working-directory }}-${{ github.run_id }}
        restore-keys: killrate-store-${{ inputs.working-directory }}-
    - if: steps.plan.outputs.job == 'pull-request'
      uses: actions/cache/restore@v4
      with:
        path: ${{ inputs.working-directory }}/.killrate/reach.txt
        key: killrate-reach-${{ inputs.working-directory }}-${{ github.event.pull_request.base.sha }}
        restore-keys: killrate-reach-${{ inputs.working-directory }}-

    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        JOB: ${{ steps.plan.outputs.job }}
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'

    - if: steps.plan.outputs.job == 'merge'
      uses: actions/cache/save@v4
      with:
        path: ${{ inputs.working-directory }}/.killrate/reach.txt
        key: killrate-reach-${{ inputs.working-directory }}-${{ github.sha }}
    - if: >-
        !cancelled() && inputs.comment == 'true' && steps.run.outputs.comment != '' &&
        github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        FOLDER: ${{ inputs.working-directory }}
        COMMENT: ${{ steps.run.outputs.comment }}
      run: python3 "$GITHUB_ACTION_PATH/action/comment.py"
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: killrate/${{ inputs.working-directory }}
