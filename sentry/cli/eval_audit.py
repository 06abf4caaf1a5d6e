"""Compare static, triage, review, explore and one plain prompt on labelled contracts and their fixed twins."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from sentry.cli.eval_options import add_choices, model_for, settings_of
from sentry.cli.model_options import add_model_options, positive_number
from sentry.cli.options import add_tool_options
from sentry.evaluation import accuracy
from sentry.evaluation.labels import built_in, read_labels
from sentry.evaluation.modes import Runner, Trial
from sentry.evaluation.parts import parts
from sentry.proof.toolchain import Toolchain, find_toolchain
from sentry.rules.names import check_name
from sentry.settings import split_list
from sentry.support.errors import UsageError
from sentry.support.terminal import printable, warn

_MODES = ("static", "triage", "review", "explore", "plain")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--labels", metavar="FILE", help="your own labelled contracts, in place of the built-in ones")
    add_choices(parser, "--task", [bug.type for bug in parts().bug])
    add_choices(parser, "--mode", _MODES)
    add("--class", dest="classes", metavar="RULE", action="extend", type=split_list, help="look only for these")
    add("--format", choices=("text", "json"), default="text", help="json also lists each alarm and each miss")
    add("--no-prove", action="store_true", help="leave out the share proven, which runs the contracts in forge")
    add_tool_options(parser)
    add("--withdraw", action="store_true", help="drop the alerts that the model rules out")
    for flag in ("--candidates", "--max-calls", "--max-iterations"):
        add(flag, type=positive_number, metavar="N", help="as for `sol-sentry audit`")
    add_model_options(parser)


def run(args: Namespace) -> int:
    if args.labels and args.tasks:
        raise UsageError("--task picks among the built-in contracts, so it cannot go with --labels")
    settings = settings_of(args)
    for name in settings.classes:
        check_name(name)
    model = None if set(args.modes) == {"static"} else model_for(args, required=bool(args.modes))
    if not (model or args.modes):
        warn("only static is measured; set SOL_SENTRY_MODEL for the other modes")
    by_mode: dict[str, list[Trial]] = {mode: [] for mode in args.modes or (_MODES if model else ["static"])}
    with nullcontext(read_labels(args.labels)) if args.labels else built_in(args.tasks) as samples:
        runner = Runner(settings, model, None if args.no_prove else _tools(args))
        runner.warm_up()
        for number, sample in enumerate(samples, 1):
            print(f"[{number}/{len(samples)}] {printable(sample.name)}", file=sys.stderr)
            for mode, trials in by_mode.items():
                trials.append(trial := runner.run(mode, sample))
                if trial.unfinished:
                    warn(f"{mode} did not finish: {trial.unfinished}")
    as_json = args.format == "json"
    sys.stdout.write(accuracy.as_json(by_mode, str(model) if model else None) if as_json else accuracy.as_text(by_mode))
    return 0


def _tools(args: Namespace) -> Toolchain | None:
    try:
        return find_toolchain(args.solc, no_sandbox=args.no_sandbox)
    except UsageError as error:
        warn(f"the share proven is not measured: {error}")
        return None
