"""From a command's options to an audit's request, and its problems to the terminal."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from sentry.audit import Request
from sentry.audit.suppress.baseline import find_baseline
from sentry.reports.wording import problem_line, unused_text
from sentry.results import Report
from sentry.settings import KEYS, Settings, load_settings
from sentry.support.errors import UsageError
from sentry.support.git import Git
from sentry.support.terminal import printable, warn
from sentry.workspace.base import base_at
from sentry.workspace.locate import Workspace

if TYPE_CHECKING:
    from argparse import Namespace


def settings_for(workspace: Workspace, args: Namespace) -> Settings:
    given = {name: value for name, value in vars(args).items() if name in KEYS.values()}
    flags = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    return load_settings(workspace.disk, workspace.folder, os.environ, flags)


def git_for(option: str, workspace: Workspace) -> Git:
    if workspace.git is None:
        raise UsageError(f"{option} needs a git repository")
    return workspace.git


def request_for(workspace: Workspace, settings: Settings, args: Namespace) -> Request:
    """An audit of the disk, as `--no-baseline` and `--changed-since` ask for it."""
    disk, base = workspace.disk, None
    baseline = [] if args.no_baseline else find_baseline(disk, workspace.folder)
    if (since := args.changed_since) is not None:
        git = git_for("--changed-since", workspace)
        base = base_at(git, git.merge_base(since), since, disk, disk)
    return Request(disk, disk, workspace.paths, settings, warn, baseline, base)


def print_problems(report: Report) -> None:
    errors = {*report.unreadable, *report.not_judged}
    for problem in report.problems:
        level = "error" if problem in errors else "warning"
        print(f"{level}: {printable(problem_line(problem))}", file=sys.stderr)
    for warning in report.review.warnings if report.review else ():
        warn(warning)
    for ignore in report.unused_ignores:
        warn(f"{ignore.path}:{ignore.line}: {unused_text(ignore)}")
