"""Audit Solidity files. Exit status: 0 passed, 1 alerts at or above --fail-on, 2 bad usage or not judged."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import get_args

from sentry.audit import Request, audit, choose, with_choices_folded, with_lead_limit
from sentry.cli.model_options import add_model_options, add_review_options, find_model
from sentry.cli.options import add_selection_options, add_tool_options, whole_number
from sentry.cli.progress import progress_bar
from sentry.cli.request import git_for, print_problems, request_for
from sentry.cli.staged import for_commit
from sentry.reports import render
from sentry.results import Report, Review
from sentry.settings import FailOn, Format, Mode
from sentry.support.errors import UsageError
from sentry.support.git import Git, find_root
from sentry.support.terminal import printable, wants_colour, warn
from sentry.workspace.locate import locate
from sentry.workspace.tree import is_contract


def configure(parser: ArgumentParser) -> None:
    add_selection_options(parser)
    add = parser.add_argument
    add("--format", choices=get_args(Format), help="default: text")
    add("--out", metavar="FILE", help="write the report here, not to standard output")
    add("--leads", action=BooleanOptionalAction, help="also show what is only worth a look")
    add("--limit", type=whole_number, metavar="N", help="at most N leads per class and file; 0 for all (default: 9)")
    add("--fail-on", choices=get_args(FailOn), help="the lowest severity that fails, or proven (default: high)")
    add("--prove", action="store_true", help="write and run a test for each new alert; a model's blocks if proven")
    add_tool_options(parser)
    add("--mode", choices=get_args(Mode), help="default: auto, which is triage when a model is named, else static")
    add("--no-baseline", action="store_true", help="judge the alerts in the baseline too")
    add("--verbose", action="store_true", help="list the contracts that were skipped, and why")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--changed-since", metavar="REF", help="judge only what is new since the merge base with REF")
    change.add_argument("--staged", action="store_true", help="judge only what the next commit adds, as the hook does")
    add("--expect-same", action="store_true", default=None, help="the change is a refactor: any difference is an alert")
    add_model_options(parser)
    add_review_options(parser)


def run(args: Namespace) -> int:
    workspace = locate(args.paths)
    disk = workspace.disk
    out = _destination(args.out) if args.out and args.out != "-" else None
    for option, file in (("--out", out), ("--transcript", args.transcript)):
        if file and is_contract(file):
            raise UsageError(f"{option} {file} would overwrite a contract")
    request = request_for(workspace, args)
    settings = request.settings
    if args.expect_same and not (args.staged or request.base):
        raise UsageError("--expect-same needs --changed-since or --staged")
    if args.staged:
        request = for_commit(request, git_for("--staged", workspace), workspace)
    if args.verbose:
        request = request._replace(selection=(selection := choose(request)))
        for path, cause in sorted(selection.skipped.items()):
            print(printable(f"skipped {path}: {cause}"), file=sys.stderr)
    if settings.mode != "static":
        request = _with_review(request, args)
    with progress_bar() as progress:
        report = with_choices_folded(with_lead_limit(audit(request._replace(progress=progress)), settings))
    if (args.prove or settings.fail_on == "proven") and report.new_alerts:
        report = _with_proofs(report, request, args)
    print_problems(report)
    if out:
        from sentry.support.output import write_file

        write_file(out, render(report, settings.format, root=disk.root))
    else:
        if settings.format != "text" and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        sys.stdout.write(render(report, settings.format, colour=wants_colour(sys.stdout), root=disk.root))
    if report.review and report.mode == "explore":
        _save_transcript(args.transcript, report.review)
    return report.exit_status


def _destination(out: str) -> str:
    """The user's own symbolic link is written through. One that came with a checkout could lead anywhere."""
    if not os.path.islink(out) or os.path.abspath(out).startswith(("/dev/", "/proc/")):
        return out
    folder, name = os.path.split(os.path.abspath(out))
    if find_root(os.path.realpath(folder)) and Git(folder).tracks(name):
        raise UsageError(f"--out {out}: a symbolic link that came with the checkout; name the file that it leads to")
    return os.path.realpath(out)


def _with_review(request: Request, args: Namespace) -> Request:
    settings = request.settings
    # The settings file may be a stranger's, and must not turn a stray key into a model.
    infer = settings.mode != "auto" and bool(args.mode or os.environ.get("SOL_SENTRY_MODE", "").strip())
    if (model := find_model(infer)) is None:
        if settings.mode != "auto":
            warn(f"{settings.mode} needs a model, so the audit is static; set SOL_SENTRY_MODEL")
        return request
    from sentry.review.guidance import project_skills
    from sentry.review.plan import Plan, options_of

    skills = project_skills(request.trusted or request.tree, settings.home, warn)
    plan = Plan(model, options_of(settings, args.started, args.max_tokens), skills)
    trusted = request.base.tree if request.base else request.tree
    return request._replace(review=plan.for_request(request.disk, trusted, settings.home, args.cache_dir, warn))


def _with_proofs(report: Report, request: Request, args: Namespace) -> Report:
    from sentry.proof.asking import Asking
    from sentry.proof.run import with_proofs
    from sentry.proof.toolchain import find_toolchain

    try:
        # The settings file may be a stranger's, and must not make an audit run the checkout's code.
        if not (args.prove or args.fail_on or os.environ.get("SOL_SENTRY_FAIL_ON", "").strip()):
            raise UsageError("proofs run the contracts, so a settings file cannot ask for them; pass --fail-on proven")
        tools = find_toolchain(args.solc, no_sandbox=args.no_sandbox)
    except UsageError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return report._replace(could_not_prove=True)
    asking = Asking(report, request.settings, args.started)
    helper = asking.helper(request.review.model if args.prove and request.review else None, warn, args.max_tokens)
    return asking.charged(with_proofs(report, report.new_alerts, tools, request.settings, helper))


def _save_transcript(path: str, review: Review) -> None:
    from sentry.review.plan import render_transcript
    from sentry.support.output import write_file

    write_file(path, render_transcript(review))
    print(f"The transcript is in {printable(path)}.", file=sys.stderr)
