"""What a review is asked to do, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sentry.findings import Finding, Location
from sentry.results import Result, Unreviewed, Verdict
from sentry.review.budget import Limits
from sentry.rules.logic import CLASS as LOGIC
from sentry.support.terminal import plural

PROMOTING_CONFIDENCE = 4
TRANSCRIPT_VERSION = 1


@dataclass(frozen=True)
class Options:
    explore: bool = False
    read: bool = False  # review mode
    limits: Limits = field(default_factory=Limits)
    started: float | None = None  # time.monotonic() at the start of the command
    per_file: bool = False
    parallel: bool = False
    candidates: int = 100
    withdraw: bool = False
    max_tokens: int | None = None  # None: the model's setting
    max_calls: int = 4
    max_iterations: int = 6
    cache: bool = False
    cache_dir: str | None = None  # as `store.usable_folder` gives it
    notes: str = ""  # the team's, for the reading
    is_live: bool = True  # false before a launch
    carried: dict[str, str] | None = None  # sealed answers of an earlier run; this run's take their place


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
    discovered: list[Result] = field(default_factory=list)  # by exploration or reading; not yet tested for suppression
    verdicts: dict[Key, Verdict] = field(default_factory=dict)
    confirmed: dict[Key, Finding] = field(default_factory=dict)  # for a static finding, the claim of the same fault
    functions_read: int = 0
    claims_dropped: int = 0
    calls: int = 0
    tokens: int = 0
    tokens_estimated: bool = False
    seconds: float = 0.0
    unreviewed: list[Unreviewed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    transcripts: list[dict[str, Any]] = field(default_factory=list)  # JSON, one for each exploration

    def verdict_of(self, finding: Finding) -> Verdict | None:
        return self.verdicts.get(key_of(finding))

    def leave(self, left: Unreviewed) -> None:
        """One entry for each file, class and cause."""
        for at, each in enumerate(self.unreviewed):
            if (*each[:2], each.cause, bool(each.unread)) == (*left[:2], left.cause, bool(left.unread)):
                candidates, unread = each.candidates + left.candidates, (*each.unread, *left.unread)
                self.unreviewed[at] = each._replace(candidates=candidates, unread=unread)
                return
        self.unreviewed.append(left)

    @property
    def spent(self) -> str:
        tokens = f"{'about ' if self.tokens_estimated else ''}{plural(self.tokens, 'token')}"
        parts = [plural(self.calls, "model call"), tokens, f"{self.seconds:.1f} s"]
        if candidates := sum(each.candidates for each in self.unreviewed):
            parts.append(f"{plural(candidates, 'candidate')} unreviewed")
        if self.functions_read:
            parts.append(f"{plural(self.functions_read, 'function')} read")
        if unread := sum(len(each.unread) for each in self.unreviewed):
            parts.append(f"{plural(unread, 'function')} not read")
        if self.claims_dropped:
            parts.append(f"{plural(self.claims_dropped, 'claim')} dropped")
        if explorations := sum(not each.candidates and each.class_name != LOGIC for each in self.unreviewed):
            parts.append(f"{plural(explorations, 'exploration')} unfinished")
        return ", ".join(parts)
