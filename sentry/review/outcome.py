"""What a review is asked to do, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sentry.findings import Finding, Location
from sentry.results import Result, Unreviewed, Verdict
from sentry.review.budget import Limits
from sentry.support.terminal import plural

PROMOTING_CONFIDENCE = 4
TRANSCRIPT_VERSION = 1


@dataclass(frozen=True)
class Options:
    explore: bool = False
    limits: Limits = field(default_factory=Limits)
    started: float | None = None  # time.monotonic() at the start of the command
    per_file: bool = False
    parallel: bool = False
    candidates: int = 20
    withdraw: bool = False
    max_tokens: int | None = None  # None: the model's setting
    max_calls: int = 4
    max_iterations: int = 6
    cache: bool = False


class Topic(NamedTuple):
    """What one question is about."""

    path: str
    class_name: str


Key = tuple[str, str, Location]


def key_of(finding: Finding) -> Key:
    return finding.rule, finding.fingerprint, finding.location


@dataclass
class ReviewOutcome:
    model: str
    results: list[Result]  # every result that came in, in its new order
    discovered: list[Result] = field(default_factory=list)  # by exploration; not yet screened
    verdicts: dict[Key, Verdict] = field(default_factory=dict)
    calls: int = 0
    tokens: int = 0
    tokens_estimated: bool = False
    seconds: float = 0.0
    unreviewed: list[Unreviewed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    transcripts: list[dict[str, Any]] = field(default_factory=list)  # JSON, one for each exploration

    def verdict_of(self, finding: Finding) -> Verdict | None:
        return self.verdicts.get(key_of(finding))

    @property
    def spent(self) -> str:
        tokens = f"{'about ' if self.tokens_estimated else ''}{plural(self.tokens, 'token')}"
        parts = [plural(self.calls, "model call"), tokens, f"{self.seconds:.1f} s"]
        if candidates := sum(each.candidates for each in self.unreviewed):
            parts.append(f"{plural(candidates, 'candidate')} unreviewed")
        if explorations := sum(not each.candidates for each in self.unreviewed):
            parts.append(f"{plural(explorations, 'exploration')} unfinished")
        return ", ".join(parts)
