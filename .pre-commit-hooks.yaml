- id: sol-sentry
  name: sol-sentry
  description: Block a commit that adds a high-severity Solidity alert.
  language: python
  entry: sol-sentry audit --staged --mode static --force-exclude
  files: (?i)\.sol$|(^|/)(foundry\.toml|remappings\.txt|package\.json|[^/]*[.-]lock(\.json|\.yaml)?|\.gitmodules)$
  # One report for the commit, shown even when it passes.
  require_serial: true
  verbose: true
- id: sol-sentry-secrets
  name: sol-sentry secrets
  description: Block a commit that adds a private key, a recovery phrase or an API token to any text file.
  language: python
  entry: sol-sentry audit --staged --mode static --force-exclude --class secrets --fail-on medium
  types: [text]
  require_serial: true
