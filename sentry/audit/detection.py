"""The stage that runs the rules."""

from collections.abc import Callable, Collection, Sequence
from itertools import count

from sentry.audit.leaks import find_leaks
from sentry.audit.request import Progress
from sentry.audit.upgrades import layout_test
from sentry.audit.versions import Head, Version
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.thresholds import DEFAULT_THRESHOLDS
from sentry.results import Report, Result, Suppression
from sentry.rules.engine.detect import Detection, Sieve, detect_in
from sentry.settings import Settings


def detect(head: Head, progress: Progress | None) -> Report:
    done, settings = count(1), head.settings

    def on_file(path: str) -> None:
        if path in head.searched:
            head.masked.sift(path)  # this process would otherwise only wait for the workers
        if progress:
            progress(next(done), len(head.targets))

    head.sieve = layout_test(head)
    findings, problems, rests_on = run_rules(
        head, head.targets, head.code_rules, settings, on_file, head.sieve, head.within
    )
    if not head.is_compared:
        head.flow = None
    leaks = find_leaks(head)
    return Report(
        head.tree,
        sorted({*head.targets, *head.named, *(finding.location.path for finding in leaks)}),
        head.rules,
        [Result(f, None if f.rejected is None else Suppression("rejected", f.rejected)) for f in (*findings, *leaks)],
        settings.fail_on,
        [*head.selection.problems, *problems],
        fail_on_model=settings.fail_on_model,
        project=head.project,
        policies=settings.rules,
        rests_on=rests_on,
    )


def run_rules(
    version: Version,
    targets: Sequence[str],
    rules: Sequence[str],
    settings: Settings,
    on_file: Callable[[str], None] | None = None,
    sieve: Sieve | None = None,
    within: Collection[str] | None = None,
) -> Detection:
    if not (targets and rules):
        return Detection([], [])
    program = version.program
    flow = version.flow or Flow(program, settings.thresholds)
    found = detect_in(flow, targets, rules, on_file, version.cache, sieve, within)
    # The comparison of two versions reads no settings, so it can use only answers that rest on none.
    if flow.thresholds == DEFAULT_THRESHOLDS:
        version.flow = flow
    if not (policies := [policy for policy in settings.rules if policy.id in rules]):
        return found
    from sentry.rules.policy.judging import breaches

    return found._replace(findings=[*found.findings, *breaches(program, targets, policies)])
