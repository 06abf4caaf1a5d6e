"""From a command's options to an audit's request, and its problems to the terminal."""

from __future__ import annotations

import os
import sys
from functools import partial
from typing import TYPE_CHECKING

from sentry.audit import Request
from sentry.audit.trust import find_terms
from sentry.reports.wording import problem_line, unused_text
from sentry.results import Report
from sentry.rules.engine.cache import Cache
from sentry.settings import KEYS, Settings, load_settings
from sentry.support.errors import UsageError
from sentry.support.git import Git
from sentry.support.sources import Sources
from sentry.support.terminal import printable, warn
from sentry.workspace.base import base_at
from sentry.workspace.locate import Workspace

if TYPE_CHECKING:
    from argparse import Namespace


def settings_for(workspace: Workspace, args: Namespace, sources: Sources | None = None) -> Settings:
    given = {name: value for name, value in vars(args).items() if name in KEYS.values()}
    flags = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    return load_settings(sources or workspace.disk, workspace.folder, os.environ, flags)


def git_for(option: str, workspace: Workspace) -> Git:
    if workspace.git is None:
        raise UsageError(f"{option} needs a git repository")
    return workspace.git


def request_for(workspace: Workspace, args: Namespace) -> Request:
    """An audit of the disk, as `--no-baseline` and `--changed-since` ask for it."""
    disk, base = workspace.disk, None
    if (since := args.changed_since) is not None:
        git = git_for("--changed-since", workspace)
        base = base_at(git, git.merge_base(since), since, disk, disk)
    settings_in = partial(settings_for, workspace, args)
    terms = find_terms(disk, base, workspace.folder, settings_in, warn, with_baseline=not args.no_baseline)
    request = Request(disk, disk, workspace.paths, terms.settings, warn, terms.baseline, base, terms.trusted)
    return request._replace(notes=terms.notes, cache=Cache(disk.root))


def print_problems(report: Report) -> None:
    errors = {*report.unreadable, *report.not_judged}
    for problem in report.problems:
        level = "error" if problem in errors else "warning"
        print(f"{level}: {printable(problem_line(problem))}", file=sys.stderr)
    for warning in report.review.warnings if report.review else ():
        warn(warning)
    for ignore in report.unused_ignores:
        warn(f"{ignore.path}:{ignore.line}: {unused_text(ignore)}")
