"""The stage that runs the rules."""

from collections.abc import Callable, Sequence

from sentry.audit.request import Request
from sentry.engine.detect import Detection, detect_in
from sentry.engine.kept.parts import Parts
from sentry.program.project import Program


def detect(
    request: Request,
    program: Program,
    targets: Sequence[str],
    rules: Sequence[str],
    kept: dict[str, Parts] | None,
    on_file: Callable[[str], None] | None = None,
) -> Detection:
    if not targets:
        return Detection([], [])
    found = detect_in(program, targets, rules, on_file, request.settings.thresholds, kept)
    if not (policies := [policy for policy in request.settings.rules if policy.id in rules]):
        return found
    from sentry.policy.judging import breaches

    return found._replace(findings=[*found.findings, *breaches(program, targets, policies)])
