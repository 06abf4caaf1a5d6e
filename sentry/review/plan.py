"""A review as the pipeline runs it: from settings to a report."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from sentry.results import Report, Result, Review
from sentry.review.budget import Limits
from sentry.review.guidance import Skills
from sentry.review.model import Model
from sentry.review.outcome import TRANSCRIPT_VERSION, Options
from sentry.review.reading.brief import team_notes
from sentry.review.run import in_order, review
from sentry.review.store import usable_folder
from sentry.settings import Settings
from sentry.support.sources import Sources
from sentry.support.terminal import Warn
from sentry.workspace.base import Base
from sentry.workspace.disk import Disk


def limits_of(settings: Settings) -> Limits:
    return Limits(settings.budget_seconds, settings.budget_calls, settings.budget_tokens)


def options_of(settings: Settings, started: float, max_tokens: int | None = None) -> Options:
    return Options(
        explore=settings.mode == "explore",
        read=settings.mode == "review",
        limits=limits_of(settings),
        started=started,
        per_file=settings.budget_per_file,
        parallel=settings.budget_parallel,
        candidates=settings.candidates,
        withdraw=settings.withdraw,
        max_tokens=max_tokens,
        max_calls=settings.max_calls,
        max_iterations=settings.max_iterations,
        cache=settings.cache,
        is_live=settings.deployed is not False,
    )


@dataclass(frozen=True)
class Plan:
    model: Model
    options: Options
    skills: Skills
    only_affected: bool = False  # the rest of the report will not be shown, so it is not paid for

    def for_request(self, disk: Disk, trusted: Sources | None, home: str, cache_dir: str | None, warn: Warn) -> "Plan":
        """With the team's notes as `trusted` has them, and the cache if it is safe to use."""
        notes = team_notes(trusted, home, warn) if self.options.read else ""
        folder = usable_folder(cache_dir, disk.root, self.model, warn)
        return replace(self, options=replace(self.options, notes=notes, cache_dir=folder))

    def apply(
        self, report: Report, project: Collection[str], suppress: Callable[[Report], Report], base: Base | None = None
    ) -> Report:
        """`suppress` applies ignore comments and the baseline to what the model adds."""
        shown = report.narrowed() if self.only_affected else report
        outcome = review(shown, project, self.model, self.options, self.skills, base)
        reviewed = set(map(id, shown.results))
        results = [*outcome.results, *(_with_state(result, report) for result in outcome.discovered)]
        results = [result._replace(verdict=outcome.verdict_of(result.finding)) for result in results]
        results += [result for result in report.results if id(result) not in reviewed]
        summary = Review(
            outcome.model,
            outcome.calls,
            outcome.tokens,
            outcome.tokens_estimated,
            round(outcome.seconds, 1),
            outcome.unreviewed,
            outcome.warnings,
            outcome.transcripts,
            outcome.functions_read,
            outcome.claims_dropped,
        )
        mode = "explore" if self.options.explore else "review" if self.options.read else "triage"
        report = suppress(report._replace(results=results, mode=mode, spent=outcome.spent, review=summary))
        return report._replace(results=in_order(report.results)) if outcome.verdicts else report


def render_transcript(summary: Review) -> str:
    document = {"version": TRANSCRIPT_VERSION, "model": summary.model, "explorations": summary.transcripts}
    return json.dumps(document, indent=1) + "\n"


def _with_state(result: Result, report: Report) -> Result:
    """The base is not explored, so what is found in an affected file counts as new, unless the model says not."""
    if report.base is None or result.state:
        return result
    if result.path in report.affected:
        return result._replace(state="new", new_sites=result.finding.sites)
    return result._replace(state="existing")
