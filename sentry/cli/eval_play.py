"""Run a baseline agent, the static engine or a model, against `eval serve`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from sentry.cli.eval_options import add_choices, model_for, need_extra, settings_of
from sentry.cli.model_options import add_model_options
from sentry.cli.options import whole_number
from sentry.evaluation.environment.names import BUGS_IN, HOST, PORT
from sentry.review.budget import Budget
from sentry.review.plan import limits_of


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", choices=("static", "model"), default="static", help="default: static")
    add("--url", default=f"http://{HOST}:{PORT}", help="default: %(default)s")
    add_choices(parser, "--task", BUGS_IN)
    add("--seed", type=whole_number, default=0, metavar="N", help="picks the contracts (default: 0)")
    add_model_options(parser)


def run(args: Namespace) -> int:
    need_extra("openenv")
    from sentry.evaluation.environment.agents import Agent, model_agent, static_agent
    from sentry.evaluation.environment.play import play

    name = "sol-sentry-static"
    agent: Agent = static_agent
    if model := model_for(args, required=True) if args.agent == "model" else None:
        budget = Budget(limits_of(settings_of(args)), args.started)
        name, agent = str(model), partial(model_agent, model, budget, bool(args.cache))
    finished = [play(args.url, task, args.seed, name, agent) for task in args.tasks or BUGS_IN]
    return 0 if all(finished) else 1
