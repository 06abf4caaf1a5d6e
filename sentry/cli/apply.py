"""`prove --apply`: show, ask, apply, test, and offer to undo."""

import os
import shlex
import sys
from argparse import Namespace
from dataclasses import replace

from sentry.proof import project_tests
from sentry.proof.apply import Change, plan_change
from sentry.proof.revision import profile_for
from sentry.proof.toolchain import Toolchain
from sentry.results import Report
from sentry.support.output import write_file
from sentry.support.terminal import plural, printable, warn


def apply_proofs(report: Report, root: str, tools: Toolchain, args: Namespace) -> bool:
    """Whether every proven alert is now patched, with the project's tests passing."""
    if not report.proofs:
        _say("Nothing is proven, so there is nothing to apply.")
        return False
    change = plan_change(root, report.proofs, warn)
    _say("", *change.preview)
    if not (args.yes or _agrees("Apply this?")):
        return False
    record = os.path.abspath(os.path.join(args.out, "applied.patch"))
    write_file(record, change.whole)
    change.make()
    _say(f"Applied. To undo it later: patch -R -p1 -d {shlex.quote(root)} -i {shlex.quote(record)}")
    if not (failures := _test(report, change, tools, args)):
        return change.complete
    _say("The project's tests fail:", *(f"  {failure}" for failure in failures))
    if sys.stdin.isatty() and _agrees("Undo the change?"):
        for path in change.undo():
            warn(f"{path} was edited meanwhile, and is left as it is")
        _say("Undone.")
    return False


def _test(report: Report, change: Change, tools: Toolchain, args: Namespace) -> list[str]:
    if args.test_command:
        runs = [project_tests.run_command(args.test_command, os.getcwd(), args.test_timeout)]
    else:
        tools = replace(tools, sandbox=replace(tools.sandbox, seconds=args.test_timeout))
        profiles = dict.fromkeys(profile_for(report.sources, r.path) for r in report.results if r.is_proven)
        runs = [project_tests.run_changed(tools, report.sources, p, change) for p in profiles if p.has_foundry]
    failures = [failure for run in runs for failure in run.failures]
    if not runs:
        _say("There is no foundry.toml, so the project's tests were not run; --test-command names them.")
    elif not failures:
        counted = sum(run.passed or 0 for run in runs)
        _say(f"The project's tests pass: {plural(counted, 'test')}." if counted else "The project's tests pass.")
    if earlier := [failure for run in runs for failure in run.failed_before]:
        _say(f"Not counted, as they fail in the sandbox without the change too: {len(earlier)}, such as {earlier[0]}")
    return failures


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _say(*lines: str) -> None:
    print(*(printable(line.expandtabs(4)) for line in lines), sep="\n", file=sys.stderr)
