name: kubesift
description: Audits Kubernetes manifests, Helm charts and kustomize overlays
branding:
  icon: filter
  color: blue

inputs:
  paths:
    description: Files, folders, charts or overlays, separated by spaces or lines
    default: .
  fail-on:
    description: The least severity that fails the step; LOW if it is not given
    default: ""
  args:
    description: Further flags for `kubesift audit`, separated by spaces or lines
    default: ""
  sarif-file:
    description: Where to write a SARIF report as well
    default: ""
  binary:
    description: A kubesift to run. Without one, the action builds its own revision and caches that.
    default: ""

outputs:
  status:
    description: 0 if clean, 1 with findings, 2 if something could not be audited
    value: ${{ steps.audit.outputs.status }}

runs:
  using: composite
  steps:
    # A branch or tag can move, and `hashFiles` sees only the workspace.
    - name: Identify the sources
      id: sources
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* cli engine operator policies -type f | LC_ALL=C sort |
          tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
        echo "key=kubesift-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >>"$GITHUB_OUTPUT"
        echo "folder=$RUNNER_TEMP/kubesift-$digest" >>"$GITHUB_OUTPUT"

    - name: Restore kubesift
      id: restore
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.sources.outputs.key }}
        path: ${{ steps.sources.outputs.folder }}

    - name: Build kubesift
      if: inputs.binary == ''
      shell: bash
      env:
        FOLDER: ${{ steps.sources.outputs.folder }}
      run: '"$GITHUB_ACTION_PATH/integrations/build" "$FOLDER"'

    # Before the audit, since a job that fails on findings would save nothing at its end.
    - name: Cache kubesift
      if: inputs.binary == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.sources.outputs.key }}
        path: ${{ steps.sources.outputs.folder }}

    - name: Audit
      id: audit
      shell: bash
      env:
        KUBESIFT: ${{ inputs.binary || format('{0}/bin/kubesift', steps.sources.outputs.folder) }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: '"$GITHUB_ACTION_PATH/integrations/action"'
