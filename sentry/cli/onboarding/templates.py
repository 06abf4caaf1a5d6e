"""The text of the settings, the hook's entry and the workflow. JSON's strings are valid in TOML and YAML."""

import json
import re
from textwrap import indent

from sentry import __version__

# Contracts, and what says where their imports lead.
_COMPILED = r"(?i)\.sol$|(^|/)(foundry\.toml|remappings\.txt|package\.json|[^/]*[.-]lock(\.json|\.yaml)?|\.gitmodules)$"


def settings(deployed: str | bool | None) -> str:
    live = '# deployed = "v1.0.0"' if deployed is None else f"deployed = {json.dumps(deployed, ensure_ascii=False)}"
    return f"""\
version = 1
fail-on = "high"  # "medium" also stops a lost pause, condition or step

# The git ref whose storage layouts are live, or false before a launch.
{live}

# tokens = "any"  # if it must work with tokens that take a fee or rebase
# chains = ["ethereum", "arbitrum"]
# approvers = ["CODEOWNERS"]  # who must approve an ignore comment or a baseline entry; see the workflow too
"""


def hook(repository: str | None) -> str:
    """With no repository to install from, it runs the command that is on the PATH."""
    if repository:
        return f"""\
- repo: https://github.com/{repository}
  rev: v{__version__}
  hooks:
    - id: sol-sentry
    - id: sol-sentry-secrets
"""
    return f"""\
- repo: local
  hooks:
    - id: sol-sentry
      name: sol-sentry
      language: system
      entry: sol-sentry audit --staged --mode static --force-exclude
      files: {_COMPILED}
      require_serial: true
      verbose: true
    - id: sol-sentry-secrets
      name: sol-sentry secrets
      language: system
      entry: sol-sentry audit --staged --mode static --force-exclude --class secrets --fail-on medium
      types: [text]
      require_serial: true
"""


def with_hook(config: str, entry: str) -> str | None:
    """As the first of `repos`. None unless that is written as a block."""
    found = re.search(r"(?m)^\ufeff?repos:[ \t]*(?:#.*?)?(\r?\n)", config)
    if found is None:
        return None
    first = re.match(r"(?:[ \t]*(?:#.*)?\r?\n)*( *)-\s", config[found.end() :])
    entry = indent(entry, first[1] if first else "  ").replace("\n", found[1])
    return config[: found.end()] + entry + config[found.end() :]


def workflow(repository: str, branch: str, folder: str, has_submodules: bool, has_approvers: bool) -> str:
    review = "pull_request_review: {types: [submitted, dismissed]}"
    review = review if has_approvers else f"# {review}  # with `approvers` in the settings"
    actions = (
        "write  # for a review to run the failed check again" if has_approvers else "read  # write, with `approvers`"
    )
    checkout = "\n          submodules: recursive  # private ones need a `token` that may read them" * has_submodules
    options = f"\n          working-directory: {json.dumps(folder)}" if folder else ""
    return f"""\
name: sol-sentry
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]  # the label `refactor` is a claim that is checked
  {review}
  merge_group:
  push:
    branches: [{json.dumps(branch)}]
permissions:
  actions: {actions}
  contents: read
  pull-requests: write
  security-events: write
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false{checkout}
      - uses: {repository}@v{__version__}
        with:
          api-key: ${{{{ secrets.SOL_SENTRY_API_KEY }}}}  # from Anthropic, OpenAI, Gemini or OpenRouter
          mode: review  # or static, to go without a model{options}
"""
