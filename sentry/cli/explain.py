"""Show what a class or kind means, what is not an instance of it, and how to fix it."""

import os
from argparse import ArgumentParser, Namespace

from sentry.findings import POLICY
from sentry.rules.names import check_name
from sentry.rules.policy.wording import policy_text
from sentry.rules.skills import skill_of
from sentry.settings import load_settings
from sentry.workspace.locate import locate


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a class or class/kind")


def run(args: Namespace) -> int:
    if args.rule.startswith(f"{POLICY}/"):
        workspace = locate([])
        print(policy_text(args.rule, load_settings(workspace.disk, workspace.folder, os.environ, {}).rules))
    else:
        check_name(args.rule)
        print(skill_of(args.rule).rstrip())
    return 0
