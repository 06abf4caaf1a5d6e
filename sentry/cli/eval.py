"""Measure a model, a mode or a budget on contracts whose bugs are known."""

from argparse import ArgumentParser, Namespace

from sentry.cli import eval_audit, eval_play, eval_proofs, eval_serve

HAS_SUBCOMMANDS = True
_PARTS = {"audit": eval_audit, "proofs": eval_proofs, "serve": eval_serve, "play": eval_play}


def configure(parser: ArgumentParser) -> None:
    subcommands = parser.add_subparsers(dest="part", required=True)
    for name, module in _PARTS.items():
        module.configure(
            subcommands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        )


def run(args: Namespace) -> int:
    status: int = _PARTS[args.part].run(args)
    return status
