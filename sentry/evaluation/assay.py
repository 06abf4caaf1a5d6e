"""Lets contract-assay's runner score the static and triage modes.

The runner wants a detector class for each of its classes, such as `StaticReentrancy` and `TriageReentrancy`.
Triage also needs `--model-caller sentry.evaluation.assay:triage`.
"""

import os
from collections.abc import Sequence
from functools import cache

from contract_assay.detectors.base import API_VERSION, AnalysisContext, Detector, ModelTaskSpec, quote_is_at
from contract_assay.harness import ModelReply
from contract_assay.models import (
    MAX_QUOTE_CHARS,
    MAX_REASONING_CHARS,
    EvidenceRef,
    Finding,
    Locator,
    ModelRole,
    ModelUse,
    VulnerabilityClass,
)

from sentry.evaluation.subject import alone
from sentry.results import Report
from sentry.review.model import Model, load_model
from sentry.settings import Settings
from sentry.support.terminal import warn

# Where the benchmark has one class for several of ours.
_ALSO = {"access_control": ("tx_origin", "selfdestruct", "delegatecall"), "arithmetic_rounding": ("integer_overflow",)}


class _Base(Detector):
    def evidence(self, ctx: AnalysisContext) -> Sequence[EvidenceRef]:
        """None of the benchmark's own predicates take part."""
        return ()


class _Static(_Base):
    def propose(self, ctx: AnalysisContext, evidence: Sequence[EvidenceRef]) -> Sequence[Finding]:
        return _findings(self, ctx, _audit(self, ctx))


class _Triage(_Base):
    def plan(self, ctx: AnalysisContext, evidence: Sequence[EvidenceRef]) -> ModelTaskSpec | None:
        return ModelTaskSpec(instruction="Triage sol-sentry's candidates.")


def triage(detector: Detector, spec: ModelTaskSpec, ctx: AnalysisContext) -> ModelReply:
    if (model := _model()) is None:
        return ModelReply(failed="no model is named; set SOL_SENTRY_MODEL")
    report = _audit(detector, ctx, model)
    assert report.review
    used = (ModelUse(model_id=str(model), role=ModelRole.MAIN, calls=report.review.calls, tokens=report.review.tokens),)
    # Static findings must not be scored as a model's.
    if report.review.unreviewed and not any(result.verdict for result in report.results):
        return ModelReply(models=used, failed=report.review.unreviewed[0].cause)
    return ModelReply(findings=tuple(_findings(detector, ctx, report)), models=used)


@cache
def _model() -> Model | None:
    return load_model(os.environ, os.getcwd(), False, warn)


def _audit(detector: Detector, ctx: AnalysisContext, model: Model | None = None) -> Report:
    name, limits = detector.class_id.value, ctx.limits
    settings = Settings(classes=(name, *_ALSO.get(name, ())), mode="triage" if model else "static")
    settings = settings._replace(
        budget_seconds=limits.wall_seconds,
        budget_calls=limits.max_model_calls,
        budget_tokens=limits.max_tokens,
    )
    with alone(ctx.source) as subject:
        report = subject.audit(settings, model)
    if report.unreadable:  # the runner records this as invalid, not as clean
        raise ValueError(report.unreadable[0].message)
    return report


def _findings(detector: Detector, ctx: AnalysisContext, report: Report) -> list[Finding]:
    """Alerts, then leads: the benchmark scores a ranked list, and cuts it itself."""
    findings, lines = [], ctx.source.split("\n")
    standing = [result.finding for result in report.results if result.suppression is None]
    for finding in sorted(standing, key=lambda each: -each.rank):
        subject = finding.subject
        # A line of keywords alone is no citation, so the function's header may have to stand in.
        for line in (finding.location.line, subject.location.line):
            names = {"contract": subject.contract or None, "function": subject.function or None}
            locator = Locator(file=ctx.path, start_line=line, end_line=line, **names)
            if not quote_is_at(ctx.source, locator, quote := lines[line - 1].strip()[:MAX_QUOTE_CHARS]):
                break
        findings.append(
            Finding(
                detector_id=detector.detector_id,
                locator=locator,
                quote=quote,
                reasoning=finding.message[:MAX_REASONING_CHARS],
                score=finding.rank,
            )
        )
    return findings


def _detectors() -> dict[str, type]:
    made = {}
    for mode, base in (("static", _Static), ("triage", _Triage)):
        for kind in VulnerabilityClass:
            name = f"{mode}_{kind}".title().replace("_", "")
            fields = {"detector_id": f"sol-sentry-{mode}-{kind}", "class_id": kind, "api_version": API_VERSION}
            made[name] = type(name, (base,), fields)
    return made


globals().update(_detectors())
