name: Leastwise
description: Audit Kubernetes RBAC, or compare it with the Go source of a controller, and fail on new problems.
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: The command to run, which is audit, check or diff.
    default: audit
  files:
    description: Manifests, folders, charts or kustomizations, one on each line. The default is the inputs in .leastwise.yaml.
  base:
    description: For audit, the same files before the change, one on each line. The result shows the change, and only new findings fail the step.
  baseline:
    description: For audit, a file saved by an earlier `audit -o json`. Only findings that are not in this file fail the step.
  fail-on:
    description: For audit, the lowest severity that fails the step.
    default: high
  args:
    description: More arguments, one on each line. They are passed as written, without a shell.
  json-file:
    description: The file to write JSON to. A later step can use the JSON of an audit as its baseline.
  sarif-file:
    description: For audit and check, the file to write SARIF to.
  html-file:
    description: For audit, the file to write the HTML report to.
  summary:
    description: Whether to show the result in the job's summary.
    default: "true"
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  status:
    description: The exit status. 0 means nothing to fix, 1 something to fix, 2 an error, and 3 that some input could not be read.
    value: ${{ steps.run.outputs.status }}
  markdown-file:
    description: A file that contains the result, formatted as a pull-request comment.
    value: ${{ steps.run.outputs.markdown-file }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify this version
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        # With --stdin-paths, git would look for the files at the top of a repository that this folder is in.
        files() { find go.mod go.sum cmd internal -type f -print0 | LC_ALL=C sort -z; }
        digest=$({ files; files | xargs -0 git hash-object --no-filters --; } | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/leastwise-bin
        key: leastwise-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      name: Build Leastwise
      shell: bash
      working-directory: ${{ github.action_path }}
      # The runner's go fetches the toolchain that go.mod names, so the job keeps its own Go version.
      run: GOTOOLCHAIN=auto GOWORK=off go build -trimpath -o "$RUNNER_TEMP/leastwise-bin/" ./cmd/leastwise
    # Saved now, because a job that the gate fails would not save it at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/leastwise-bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: run
      name: Run Leastwise
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      env:
        LEASTWISE: ${{ runner.temp }}/leastwise-bin/leastwise
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_JSON_FILE: ${{ inputs.json-file }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_HTML_FILE: ${{ inputs.html-file }}
