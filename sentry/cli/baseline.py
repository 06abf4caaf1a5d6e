"""Write today's alerts to sol-sentry-baseline.json, so that they no longer fail a check."""

import os
from argparse import ArgumentParser, Namespace

from sentry.audit import Request, audit
from sentry.audit.suppress.baseline import DEFAULT_REASON, FILE_NAME, entry_for, read_baseline, render_baseline
from sentry.cli.options import add_selection_options
from sentry.cli.progress import progress_bar
from sentry.cli.request import print_problems, settings_for
from sentry.settings import FILE_NAME as SETTINGS_FILE
from sentry.support.output import locked, write_file
from sentry.support.terminal import plural, printable, warn
from sentry.workspace.locate import Workspace, locate
from sentry.workspace.tree import find_upwards, join


def configure(parser: ArgumentParser) -> None:
    add_selection_options(parser)
    parser.add_argument("--reason", default=DEFAULT_REASON, help="recorded with each alert that is added")


def run(args: Namespace) -> int:
    workspace = locate(args.paths)
    with locked(workspace.disk.root):
        return _update(workspace, args)


def _update(workspace: Workspace, args: Namespace) -> int:
    # Entries are matched by the rules' own severities.
    disk, settings = workspace.disk, settings_for(workspace, args)._replace(severities=())
    path = find_upwards(disk, workspace.folder, FILE_NAME)
    old = read_baseline(disk, path) if path else []
    path = path or join(settings.home if disk.is_file(join(settings.home, SETTINGS_FILE)) else "", FILE_NAME)
    with progress_bar() as progress:
        report = audit(Request(disk, disk, workspace.paths, settings, warn, old, progress=progress))
    print_problems(report)
    entries = [entry_for(result.finding, args.reason) for result in report.alerts]
    added = len(entries)
    entries += [
        entry_for(r.finding, r.suppression.reason)
        for r in report.results
        if r.suppression and r.suppression.kind == "baseline"
    ]
    # What this run did not look at keeps its entry. So does what is now a lead, which a setting can raise again.
    seen = report.audited_in_full
    leads = {
        (r.path, r.finding.rule, site.fingerprint) for r in report.results if r.is_lead for site in r.finding.sites
    }
    written = {entry[:3] for entry in entries}
    entries += [
        entry
        for entry in old
        if disk.exists(entry.path)
        and entry[:3] not in written
        and (
            entry.path not in seen
            or entry.rule not in report.rules
            or any((*entry[:2], site) in leads for site in entry.sites)
        )
    ]
    file = os.path.join(disk.root, path)
    # A link is followed only to a file that was just read as a baseline.
    write_file(os.path.realpath(file) if disk.is_file(path) else file, render_baseline(entries, path))
    removed = len(old) + added - len(entries)
    print(
        printable(f"{os.path.relpath(file)} holds {plural(len(entries), 'alert')}: {added} added, {removed} removed.")
    )
    return 2 if report.unreadable else 0
