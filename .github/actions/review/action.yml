name: goalctl review
description: Reviews a pull request or a merge queue's entry, and annotates it. See docs/review.md.

inputs:
  judge:
    description: The judge. The default goes by the tests alone, and needs no model.
    default: checks
  options:
    description: More arguments of `goalctl review`, one a line, as in `--check=make test`.
    default: ''
  signing-key:
    description: A private SSH key. With it, the verdict is signed and its note is pushed.
    default: ''
  install-only:
    description: If true, only puts goalctl on PATH.
    default: 'false'

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        INSTALL_ONLY: ${{ inputs.install-only }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        BASE_COMMIT: ${{ github.event.merge_group.base_sha }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      run: '"$GITHUB_ACTION_PATH/steps.sh" prepare'

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/goalctl/prefix
        key: ${{ steps.prepare.outputs.key }}

    - shell: bash
      env:
        SOURCE_FOLDER: ${{ steps.prepare.outputs.source }}
      run: '"$RUNNER_TEMP/goalctl/steps.sh" install'

    # Now, and not at the end of the job, by when the pull request's code has run.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/goalctl/prefix
        key: ${{ steps.prepare.outputs.key }}

    # A step of its own, so that no ancestor of a check has the key in its environment.
    - if: steps.prepare.outputs.base != ''
      shell: bash
      env:
        SIGNING_KEY: ${{ inputs.signing-key }}
      run: '"$RUNNER_TEMP/goalctl/steps.sh" store_key'

    - if: steps.prepare.outputs.base != ''
      shell: bash
      env:
        BASE: ${{ steps.prepare.outputs.base }}
        JUDGE: ${{ inputs.judge }}
        OPTIONS: ${{ inputs.options }}
      run: '"$RUNNER_TEMP/goalctl/steps.sh" review'
