"""The stage that runs the rules."""

from collections.abc import Callable, Sequence

from sentry.audit.request import Request
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.thresholds import DEFAULT_THRESHOLDS
from sentry.rules.engine.detect import Detection, Sieve, detect_in
from sentry.rules.engine.kept.parts import Parts
from sentry.solidity.program.project import Program

_MOST_SHARED_EVENTS = 20_000


def detect(
    request: Request,
    program: Program,
    targets: Sequence[str],
    rules: Sequence[str],
    kept: dict[str, Parts] | None,
    on_file: Callable[[str], None] | None = None,
    *,
    keep: Callable[[Flow], None] | None = None,
    sieve: Sieve | None = None,
) -> Detection:
    """`keep` is handed the traces, if they are few enough to hold on to for a later stage."""
    if not targets:
        return Detection([], [])
    flow = Flow(program, request.settings.thresholds)
    found = detect_in(program, targets, rules, on_file, flow.thresholds, kept, flow, sieve)
    # The comparison of two versions reads no settings, so it can use only answers that rest on none.
    if keep and flow.size <= _MOST_SHARED_EVENTS and flow.thresholds == DEFAULT_THRESHOLDS:
        keep(flow)
    if not (policies := [policy for policy in request.settings.rules if policy.id in rules]):
        return found
    from sentry.rules.policy.judging import breaches

    return found._replace(findings=[*found.findings, *breaches(program, targets, policies)])
