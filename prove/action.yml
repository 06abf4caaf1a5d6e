name: sol-sentry with proofs
description: Audit a change, and confirm each new alert with a Foundry test that runs in a sandbox. For Ubuntu runners.
branding:
  icon: shield
  color: blue

inputs:
  solc:
    description: Compilers to use besides those that forge has downloaded, one a line or comma-separated.
  download-solc:
    description: Have forge download the compilers that the alerts need. The project's own settings are not run.
    default: "true"
  foundry-version:
    description: The release of Foundry to install.
    default: v1.7.1
  # The rest are those of ../action.yml. Builds take time, and tests take requests, so the budgets are larger.
  github-token:
    description: As for sol-sentry.
    default: ${{ github.token }}
  paths:
    description: As for sol-sentry.
  working-directory:
    description: As for sol-sentry.
    default: "."
  category:
    description: As for sol-sentry.
    default: "sol-sentry"
  class:
    description: As for sol-sentry.
  ignore:
    description: As for sol-sentry.
  leads:
    description: As for sol-sentry.
  fail-on:
    description: As for sol-sentry.
  mode:
    description: As for sol-sentry.
  api-key:
    description: As for sol-sentry.
  model:
    description: As for sol-sentry.
  base-url:
    description: As for sol-sentry.
  withdraw:
    description: As for sol-sentry.
  fail-on-model:
    description: As for sol-sentry.
  cache-dir:
    description: As for sol-sentry.
  budget-seconds:
    description: As for sol-sentry.
    default: "1500"
  budget-calls:
    description: As for sol-sentry.
    default: "50"
  budget-tokens:
    description: As for sol-sentry.
    default: "800000"
  sarif-file:
    description: As for sol-sentry.
    default: "sol-sentry.sarif"
  upload:
    description: As for sol-sentry.
    default: "true"
  comment:
    description: As for sol-sentry.
    default: "true"
  comment-author:
    description: As for sol-sentry.
  github-timeout:
    description: As for sol-sentry.
    default: "60"

outputs:
  sarif-file:
    description: As for sol-sentry.
    value: ${{ steps.audit.outputs.sarif-file }}
  code-scanning-file:
    description: As for sol-sentry.
    value: ${{ steps.audit.outputs.code-scanning-file }}
  alerts:
    description: As for sol-sentry.
    value: ${{ steps.audit.outputs.alerts }}
  new-alerts:
    description: As for sol-sentry.
    value: ${{ steps.audit.outputs.new-alerts }}
  mode:
    description: As for sol-sentry.
    value: ${{ steps.audit.outputs.mode }}
  transcript-file:
    description: As for sol-sentry.
    value: ${{ steps.audit.outputs.transcript-file }}

runs:
  using: composite
  steps:
    - uses: foundry-rs/foundry-toolchain@v1
      with:
        version: ${{ inputs.foundry-version }}
        cache: false
    - name: Install bubblewrap
      shell: bash
      run: |
        if ! command -v bwrap >/dev/null; then
          sudo apt-get update --quiet
          sudo apt-get install --quiet --yes --no-install-recommends bubblewrap
        fi
        # From 24.04, Ubuntu gives user namespaces only to programs with a profile.
        if ! bwrap --unshare-all --ro-bind / / true; then
          echo "abi <abi/4.0>, profile sol-sentry-bwrap $(command -v bwrap) flags=(unconfined) { userns, }" |
            sudo apparmor_parser --replace
        fi
    - name: Install sol-sentry
      shell: bash
      # Away from the checkout, whose files must not configure pip or uv.
      working-directory: ${{ github.action_path }}/..
      run: |
        python3 -m venv "$RUNNER_TEMP/sol-sentry-uv"
        "$RUNNER_TEMP/sol-sentry-uv/bin/pip" install --quiet "uv>=0.9,<1"
        UV_PROJECT_ENVIRONMENT="$RUNNER_TEMP/sol-sentry" \
          "$RUNNER_TEMP/sol-sentry-uv/bin/uv" sync --quiet --frozen --no-dev --no-editable --extra action --extra model
    - name: Audit and prove
      id: audit
      shell: bash
      # A shell need not pass on variables with a hyphen in their name, but bash does.
      run: exec "$RUNNER_TEMP/sol-sentry/bin/python" -I "$GITHUB_ACTION_PATH/../entrypoint.py"
      env:
        INPUT_PROVE: "true"
        INPUT_SOLC: ${{ inputs.solc }}
        INPUT_DOWNLOAD-SOLC: ${{ inputs.download-solc }}
        INPUT_GITHUB-TOKEN: ${{ inputs.github-token }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_WORKING-DIRECTORY: ${{ inputs.working-directory }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_CLASS: ${{ inputs.class }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_LEADS: ${{ inputs.leads }}
        INPUT_FAIL-ON: ${{ inputs.fail-on }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_API-KEY: ${{ inputs.api-key }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_BASE-URL: ${{ inputs.base-url }}
        INPUT_WITHDRAW: ${{ inputs.withdraw }}
        INPUT_FAIL-ON-MODEL: ${{ inputs.fail-on-model }}
        INPUT_CACHE-DIR: ${{ inputs.cache-dir }}
        INPUT_BUDGET-SECONDS: ${{ inputs.budget-seconds }}
        INPUT_BUDGET-CALLS: ${{ inputs.budget-calls }}
        INPUT_BUDGET-TOKENS: ${{ inputs.budget-tokens }}
        INPUT_SARIF-FILE: ${{ inputs.sarif-file }}
        INPUT_UPLOAD: ${{ inputs.upload }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT-AUTHOR: ${{ inputs.comment-author }}
        INPUT_GITHUB-TIMEOUT: ${{ inputs.github-timeout }}
