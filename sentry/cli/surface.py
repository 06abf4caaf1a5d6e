"""Show each entry point that changes state: who may call it, its lock and pause, what it writes, calls and pays."""

import sys
from argparse import ArgumentParser, Namespace

from sentry.audit.surface import behaviour, outlines
from sentry.cli.options import add_path_options
from sentry.cli.request import print_problems, request_for
from sentry.reports.behaviour import render_behaviour
from sentry.reports.surface import render_outlines
from sentry.results import Report
from sentry.workspace.locate import locate


def configure(parser: ArgumentParser) -> None:
    add_path_options(parser)
    parser.add_argument("--format", dest="shape", choices=("text", "markdown", "json"), default="text")
    parser.add_argument(
        "--changed-since", metavar="REF", help="show what the change does, since the merge base with REF"
    )
    parser.set_defaults(no_baseline=True)


def run(args: Namespace) -> int:
    workspace = locate(args.paths)
    request = request_for(workspace, args)
    if request.base:
        problems = (compared := behaviour(request)).problems
        text = render_behaviour(compared.verdicts, compared.unaffected, args.shape, request.base.name)
    else:
        found, problems = outlines(request)
        text = render_outlines(found, args.shape)
    report = Report(request.tree, [], [], [], problems=problems)
    print_problems(report)
    sys.stdout.write(text)
    return report.exit_status
