"""Measure how often a model writes a test that fails on a bug and passes on its withheld fix."""

import sys
from argparse import ArgumentParser, Namespace
from itertools import product
from typing import TYPE_CHECKING

from sentry.cli.eval_options import add_choices, model_for, settings_of
from sentry.cli.model_options import add_model_options, positive_number
from sentry.cli.options import add_tool_options
from sentry.evaluation import rates
from sentry.evaluation.attempts import UnfinishedError, by_generator, by_model, generator_setup, model_setup
from sentry.evaluation.ledger import Ledger
from sentry.evaluation.protocol import CONDITIONS, GENERATOR, REPLICATES, TASKS
from sentry.proof.toolchain import find_toolchain
from sentry.review.budget import Budget
from sentry.review.plan import limits_of
from sentry.support.terminal import printable, warn

if TYPE_CHECKING:
    from sentry.review.model import Model


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--ledger", metavar="FILE", default="sol-sentry-ledger.json", help="resumed if it exists (%(default)s)")
    add_choices(parser, "--task", TASKS)
    add_choices(parser, "--condition", [GENERATOR, *CONDITIONS])
    add("--replicates", type=positive_number, default=REPLICATES, metavar="N", help="default: %(default)s")
    add("--table", action="store_true", help="show the ledger and run nothing")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    add_tool_options(parser)
    add_model_options(parser)


def run(args: Namespace) -> int:
    ledger, model, finished = Ledger(args.ledger), None, True
    if not args.table:
        if set(args.conditions) != {GENERATOR}:
            model = model_for(args, required=bool(args.conditions))
        if not (model or args.conditions):
            warn("only the generator is measured; set SOL_SENTRY_MODEL for the other rows")
        finished = _fill(ledger, model, args)
    rows = list(rates.rows_of(ledger.runs(), args.replicates, str(model) if model else None))
    sys.stdout.write(rates.as_json(rows) if args.format == "json" else rates.as_text(rows))
    return 0 if finished else 1


def _fill(ledger: Ledger, model: "Model | None", args: Namespace) -> bool:
    """Whether every run that was asked for is now in the ledger."""
    tasks, wanted = dict.fromkeys(args.tasks or TASKS), args.conditions or [GENERATOR, *CONDITIONS]
    setups = [generator_setup(task) for task in tasks if GENERATOR in wanted]
    if model:
        plan = product(range(args.replicates), [each for each in CONDITIONS if each in wanted], tasks)
        setups += [model_setup(model, condition, task, replicate) for replicate, condition, task in plan]
    if not (setups := ledger.missing(setups)):
        return True
    tools = find_toolchain(args.solc, no_sandbox=args.no_sandbox)
    ledger.add()  # a ledger that cannot be written should fail before a model is paid
    budget = Budget(limits_of(settings_of(args)), args.started)
    for number, setup in enumerate(setups, 1):
        try:
            if model and setup.condition != GENERATOR:
                done = by_model(setup, tools, model, budget, bool(args.cache))
            else:
                done = by_generator(setup, tools)
        except UnfinishedError as error:
            warn(f"stopped: {error}; run the command again to go on")
            return False
        ledger.add(done)
        outcome = "credited" if done.credited else done.reason
        print(printable(f"[{number}/{len(setups)}] {setup.condition} {setup.task}: {outcome}"), file=sys.stderr)
    return True
