"""Show what a class or kind means, what is not an instance of it, and how to fix it."""

from argparse import ArgumentParser, Namespace

from sentry.rules.names import check_name
from sentry.rules.skills import skill_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a class or class/kind")


def run(args: Namespace) -> int:
    check_name(args.rule)
    print(skill_of(args.rule).rstrip())
    return 0
