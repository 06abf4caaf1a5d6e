name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  eval-extra:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/eval-extra

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build the image, and run the command in it
        run: |
          docker build --tag sol-sentry .
          docker run --rm --entrypoint /opt/sol-sentry/bin/sol-sentry sol-sentry explain reentrancy
          docker image ls sol-sentry
      - name: Add a copy of the example, so that its alerts are new
        run: |
          mkdir trial
          cp examples/Vault.sol trial/
      - name: Run the Action on it
        id: audit
        uses: ./
        with:
          paths: trial
          upload: false
          comment: false
          fail-on: never
      - name: Check that it found the reentrancy
        env:
          SARIF: ${{ steps.audit.outputs.sarif-file }}
          ALERTS: ${{ steps.audit.outputs.alerts }}
        run: |
          test "$ALERTS" -ge 1
          jq --exit-status '.runs[0].results | any(.ruleId == "reentrancy/state_after_call")' "$SARIF"
