- id: sol-sentry
  name: sol-sentry
  description: Block a commit that adds a high-severity Solidity alert.
  language: python
  entry: sol-sentry audit --staged --mode static --force-exclude
  files: (?i)\.sol$
  # One report for the commit, shown even when it passes.
  require_serial: true
  verbose: true
