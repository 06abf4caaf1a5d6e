"""Audit, then audit again on every save, and show what is new and what is fixed. Ctrl-C ends it."""

import gc
import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from sentry.audit import Request, with_choices_folded, with_lead_limit
from sentry.audit.suppress.baseline import find_baseline
from sentry.cli.options import add_selection_options
from sentry.cli.request import print_problems, settings_for
from sentry.reports import render
from sentry.reports.json_report import render_json
from sentry.reports.wording import problem_line
from sentry.results import Report
from sentry.servers.watch.events import saves
from sentry.servers.watch.session import Session, Update
from sentry.support.errors import UsageError
from sentry.support.terminal import printable, wants_colour, warn
from sentry.workspace.disk import Disk
from sentry.workspace.locate import locate


def configure(parser: ArgumentParser) -> None:
    add_selection_options(parser)
    parser.add_argument("--leads", action=BooleanOptionalAction, help="also show what is only worth a look")
    parser.add_argument("--format", choices=("text", "json"), help="json gives one report a line (default: text)")


def run(args: Namespace) -> int:
    workspace = locate(args.paths)
    root = workspace.disk.root

    def fresh() -> Request:
        disk = Disk(root, workspace.git)
        settings = settings_for(workspace._replace(disk=disk), args)
        return Request(disk, disk, workspace.paths, settings, warn, find_baseline(disk, workspace.folder))

    batches = saves(root)
    next(batches)  # a save during the first audit is not missed
    session = Session(fresh, workspace.git)
    _show(session.first, session.request, args)
    session.load()
    # The collector would walk every kept syntax tree during a save. It runs between saves instead, on new objects only.
    gc.collect()
    gc.freeze()
    gc.disable()
    print("Watching. Ctrl-C ends it.", file=sys.stderr, flush=True)
    for events in filter(None, batches):
        try:
            if update := session.update(events):
                _show_update(update, session.request, args)
        except UsageError as error:
            warn(f"{error}; the audit waits until this is mended")
        gc.collect()
    return 0


def _show_update(update: Update, request: Request, args: Namespace) -> None:
    report = update.report
    for problem in {problem.path: problem for problem in reversed(update.waiting)}.values():
        cause = problem._replace(message="syntax error") if problem.kind == "syntax" else problem
        warn(f"{problem_line(cause)}; its findings stay as they were")
    if not (report.files or report.fixed):
        return
    if args.format != "json":
        print(f"\n[{time.strftime('%H:%M:%S')}]")
        for fixed in report.fixed:
            print(printable(f"fixed {fixed.rule}: {fixed.message} ({fixed.location.path})"))
    _show(report, request, args)


def _show(report: Report, request: Request, args: Namespace) -> None:
    report = with_choices_folded(with_lead_limit(report, request.settings))
    print_problems(report)
    if args.format == "json":
        print(render_json(report, indent=None), end="", flush=True)
    else:
        print(render(report, "text", colour=wants_colour(sys.stdout), root=request.disk.root), end="", flush=True)
