name: lodemap
description: Check that the project description in .context/ matches the code, keep it up to date, and review pull requests.
branding:
  icon: map
  color: gray-dark

inputs:
  version:
    description: The lodemap release to use, such as 0.1.0 or "latest". The default is the version of this action.
    default: ""
  args:
    description: The arguments passed to lodemap when check is "false". Quotes group words, but there is no shell expansion.
    default: update
  working-directory:
    description: The root folder of the project.
    default: .
  check:
    description: If "true", the action changes nothing and fails when .context/ is out of date. If "false", it opens a pull request with the update.
    default: "false"
  review:
    description: If "true", the action keeps one comment on a pull request that says what the change touches and which tests to run.
    default: "false"
  token:
    description: The token used to open a pull request or to comment on one.
    default: ${{ github.token }}

outputs:
  drift:
    description: Whether .context/ was out of date with the code, as "true" or "false".
    value: ${{ steps.run.outputs.drift }}
  pull-request:
    description: The URL of the open pull request, when check is "false".
    value: ${{ steps.run.outputs.pull-request }}
  comment:
    description: The URL of the review's comment, unless the review went to the job summary.
    value: ${{ steps.run.outputs.comment }}

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"
      env:
        INPUT_VERSION: ${{ inputs.version }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - id: cache
      if: steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/lodemap/bin
        key: lodemap-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.source-hash }}
    - if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
    # The build is saved now, because a failed check would skip the usual save at the end of the job.
    - if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/lodemap/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_REVIEW: ${{ inputs.review }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GH_TOKEN: ${{ inputs.token }}
