"""List every class and kind, with its usual severity and tier."""

from argparse import ArgumentParser, Namespace

from sentry.rules.catalogue import KINDS

_FIELDS = ("id", "title", "severity", "tier", "default_on")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(args: Namespace) -> int:
    if args.format == "json":
        import json

        kinds = [{name: getattr(kind, name) for name in _FIELDS} for kind in KINDS.values()]
        print(json.dumps({"version": 1, "kinds": kinds}, indent=2))
        return 0
    width = max(map(len, KINDS))
    for kind in KINDS.values():
        note = "" if kind.default_on else " (off by default)"
        print(f"{kind.id:{width}}  {kind.severity:6}  {kind.tier:5}  {kind.title}{note}")
    return 0
