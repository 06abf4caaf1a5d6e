name: sol-sentry
description: Audit the Solidity contracts that a change touches, with no compiler, and report only what is new.
branding:
  icon: shield
  color: blue

inputs:
  github-token:
    description: Used to fetch the base commit, upload SARIF and comment.
    default: ${{ github.token }}
  paths:
    description: Files or folders to audit, one a line or comma-separated, relative to working-directory. Default is all.
  working-directory:
    description: The project's folder, relative to the workspace.
    default: .
  category:
    description: Keeps the alerts and the comment of one run apart from those of another, as in a matrix.
    default: sol-sentry
  class:
    description: Run only these classes or kinds, comma-separated.
  ignore:
    description: Leave out these classes or kinds, comma-separated.
  leads:
    description: Set to true to list leads in the summary and the SARIF file.
  fail-on:
    description: >-
      The lowest severity of a new alert that fails the step (high, medium, low, proven or never). Default is the
      setting in sol-sentry.toml, else high. A run with no base fails only when this input is given.
  mode:
    description: >-
      auto, static, triage, review or explore. Default is auto, which is triage when there is an api-key or a model.
      With review, the model also reads the functions that changed.
  api-key:
    description: A model provider's key. It turns triage on, which sends the code around each finding to that provider.
  model:
    description: As provider/name. Default is the default model of the provider that the key's prefix shows.
  base-url:
    description: The model's server, if it is not the provider's own. Needs the model input.
  withdraw:
    description: Set to true to suppress the findings that the model rules out.
  fail-on-model:
    description: Set to true to let alerts that the model promoted or found fail the step.
  cache-dir:
    description: >-
      A folder, relative to the workspace, that the workflow keeps between runs. The model is then asked only about code
      that has changed since. Answers are sealed with the api-key, so a pull request cannot plant any.
  budget-seconds:
    description: The model is not waited for past this many seconds from the start of the step.
    default: "300"
  budget-calls:
    description: The most requests to the model.
    default: "20"
  budget-tokens:
    description: The most tokens, read and written.
    default: "200000"
  prove:
    description: Proofs need forge and a sandbox, and this Action's container has neither. Use the Action in prove/.
    deprecationMessage: Use OWNER/sol-sentry/prove, which takes the same inputs.
  sarif-file:
    description: Where the SARIF report is written, relative to the workspace.
    default: sol-sentry.sarif
  upload:
    description: Upload to code scanning. Needs write access to security-events.
    default: "true"
  comment:
    description: Keep one summary comment on the pull request. Needs write access to pull-requests.
    default: "true"
  comment-author:
    description: Only with a GitHub App's token, that app's login, such as my-app[bot], so that its comment is found again.
  github-timeout:
    description: Seconds allowed for each step that talks to GitHub.
    default: "60"

outputs:
  sarif-file:
    description: The SARIF report, with suppressed results and their reasons.
  code-scanning-file:
    description: The copy that is fit for upload-sarif. Empty when uploading it would wrongly close alerts.
  alerts:
    description: The number of alerts in the report, new and existing.
  new-alerts:
    description: The number of alerts that the change introduces. Zero when there is no base.
  mode:
    description: The mode that ran.
  transcript-file:
    description: In explore mode, the planner's turns and the leads that it discarded.

runs:
  using: docker
  image: Dockerfile
