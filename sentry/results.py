"""Findings after suppression: what every report renders."""

from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256
from typing import Literal, NamedTuple

from sentry.changes.behaviour.verdicts import Answer, EntryVerdict, overall
from sentry.findings import Finding, Location, Problem, Severity, Site, Tier
from sentry.rules.logic import OPEN
from sentry.rules.policy.model import Policy
from sentry.support.records import Record
from sentry.support.sources import Sources, UnreadableError

WEIGHT = {Severity.LOW: 1, Severity.MEDIUM: 2, Severity.HIGH: 3}


class Suppression(NamedTuple):
    kind: Literal["rejected", "ignore", "baseline", "dismissed", "withdrawn"]
    reason: str


class Verdict(NamedTuple):
    instance: bool
    confidence: int  # 1 to 5
    reason: str  # one printable line in the model's words; escape it like any user's text


class Unreviewed(NamedTuple):
    path: str
    class_name: str
    candidates: int  # 0 for an exploration or a reading that did not finish
    cause: str
    unread: tuple[str, ...] = ()  # the functions that a reading left, where that is known


class Review(Record):
    """What a model's review cost, and what it left."""

    model: str
    calls: int
    tokens: int
    tokens_estimated: bool
    seconds: float
    unreviewed: Sequence[Unreviewed]
    warnings: Sequence[str]
    transcripts: Sequence[Mapping[str, object]]  # saved in a file of their own
    functions_read: int = 0
    claims_dropped: int = 0  # they cited nothing in the code that was to be read


class Edit(NamedTuple):
    """Replace what is at `location`, which is empty for an insertion."""

    location: Location
    text: str


class Patch(NamedTuple):
    summary: str
    edits: tuple[Edit, ...]


class Execution(NamedTuple):
    """One test function on one revision."""

    revision: str  # original or patched
    test: str
    passed: bool
    reason: str
    gas: int
    trace: str


class Proof(NamedTuple):
    proven: bool
    reason: str  # the harm that was shown, or why there is no proof
    author: str = ""  # generator or model; empty when nothing was written
    test_path: str = ""
    test: str = ""
    patch: Patch | None = None
    diff: str = ""
    digests: Mapping[str, str] = {}  # SHA-256 of each patched file, as it was audited
    executions: Sequence[Execution] = ()
    transcript: Sequence[Mapping[str, str]] = ()
    seconds: float = 0.0
    fixture: str = ""  # the project's own test that it inherits, as `file:Contract`
    printed: Sequence[str] = ()  # by the test of the harm, on the original
    poses: Sequence[str] = ()  # the contracts and privileged accounts in whose name it acts
    notes: Sequence[str] = ()  # the fixtures that were passed over, and why

    @property
    def status(self) -> str:
        return "proven" if self.proven else "unproven"


def digest_of(sources: Sources, path: str) -> str:
    """Empty for a file that cannot be read."""
    try:
        return sha256(sources.read(path)).hexdigest()
    except UnreadableError:
        return ""


class Ignore(Record):
    """An ignore comment."""

    path: str
    line: int
    names: tuple[str, ...]  # classes and kinds
    reason: str
    scope: Literal["line", "range", "function", "contract", "file"]
    lines: range
    contract: str = ""
    tool: Literal["sol-sentry", "slither"] = "sol-sentry"
    owner: str = ""  # the function that it stands on or in, as in `Vault.withdraw`


class Result(Record):
    finding: Finding
    suppression: Suppression | None = None
    state: Literal["new", "existing"] | None = None  # None when there is no base
    new_sites: tuple[Site, ...] = ()
    verdict: Verdict | None = None  # a model's
    proof: Proof | None = None  # None when none was tried
    new_entries: tuple[str, ...] = ()  # the entry points by which an old statement is newly reached
    awaits_approval: bool = False  # the change accepts it, and no approver has agreed yet

    @property
    def path(self) -> str:
        return self.finding.location.path

    @property
    def shown_at(self) -> Location:
        """Its first new site, so that a link leads to what the change added."""
        return (self.new_sites or self.finding.sites)[0].location

    @property
    def is_alert(self) -> bool:
        return self.suppression is None and self.finding.tier is Tier.ALERT

    @property
    def is_lead(self) -> bool:
        return self.suppression is None and self.finding.tier is Tier.LEAD

    @property
    def is_open(self) -> bool:
        """A model's claim that could not be settled. Unlike other leads, it is always shown."""
        return self.is_lead and self.finding.lead_reason == OPEN

    @property
    def is_proven(self) -> bool:
        return self.proof is not None and self.proof.proven

    @property
    def is_rejected(self) -> bool:
        return self.suppression is not None and self.suppression.kind == "rejected"


class Report(Record):
    sources: Sources
    files: list[str]
    rules: list[str]
    results: list[Result]
    fail_on: str = "high"
    problems: Sequence[Problem] = ()
    base: str | None = None  # what the results were compared with, for people
    affected: Collection[str] = ()  # with a base: changed files and those that depend on them
    fixed: Sequence[Finding] = ()  # located in the base
    unused_ignores: Sequence[Ignore] = ()
    added_ignores: Sequence[Ignore] = ()
    skipped: Mapping[str, str] = {}  # changed contracts that were left out, with the cause
    hidden_leads: int = 0
    mode: str = "static"
    spent: str = "no model calls"
    review: Review | None = None
    fail_on_model: bool = False
    project: Collection[str] = ()  # the project's own contracts, audited or not
    could_not_prove: bool = False  # proofs were asked for, and the tools are missing
    missing: Mapping[str, Collection[str]] = {}  # for each file with an undecided finding, what it needs installed
    verdicts: Sequence[EntryVerdict] = ()  # with a base: on each entry point that the change reaches
    unaffected: int = 0  # the other entry points of those contracts
    is_compared: bool = False  # behaviour was compared with the base, or there was none to compare
    new_leads: Sequence[Result] = ()  # with a base: those that the change introduces, shown or not
    regressions_fail: bool = True  # false once the change has been reviewed and merged
    policies: Sequence[Policy] = ()
    notes: Sequence[str] = ()  # on how the change was judged
    secrets: Collection[str] = ()  # found in any file, for whatever quotes the sources to mask
    rests_on: Mapping[str, frozenset[str]] = {}  # with a cache: for each contract, the files that its findings drew on

    @property
    def alerts(self) -> list[Result]:
        return [result for result in self.results if result.is_alert]

    @property
    def new_alerts(self) -> list[Result]:
        """Without a base, every alert."""
        return [result for result in self.alerts if result.state != "existing"]

    @property
    def accepted(self) -> list[Result]:
        """The new alerts that a person has set aside."""
        new = (r for r in self.results if r.state == "new" and r.finding.tier is Tier.ALERT)
        return [r for r in new if r.suppression and r.suppression.kind in ("ignore", "baseline", "dismissed")]

    @property
    def accepted_problems(self) -> list[Problem]:
        return [each for each in self.problems if self.base and each.accepted and self._concerns_change(each)]

    @property
    def awaiting_approval(self) -> list[Result]:
        return [result for result in self.alerts if result.awaits_approval]

    @property
    def open_claims(self) -> list[Result]:
        return [result for result in self.results if result.is_open and result.state != "existing"]

    @property
    def behaviour(self) -> Answer:
        """Of the change as a whole. Code that could not be read may do anything."""
        answer = overall(self.verdicts)
        is_partial = not self.is_compared or any(not p.accepted and self._concerns_change(p) for p in self.problems)
        moves_storage = any(r.state == "new" and r.finding.table for r in self.results)
        return "unknown" if answer == "same" and (is_partial or moves_storage) else answer

    @property
    def undecided(self) -> list[Result]:
        return [result for result in self.results if result.is_rejected and result.finding.is_undecided]

    @property
    def missing_packages(self) -> list[str]:
        """Those that would settle the undecided findings."""
        return sorted({name for result in self.undecided for name in self.missing.get(result.path, ())})

    @property
    def proofs(self) -> list[Proof]:
        """Those that passed the gate."""
        return [result.proof for result in self.alerts if result.proof and result.proof.proven]

    @property
    def failing(self) -> list[Result]:
        if self.fail_on == "never":
            return []
        at_stake = (result for result in self.alerts if result.state != "existing" or result.awaits_approval)
        judged = [result for result in at_stake if self.regressions_fail or not result.finding.is_regression]
        if self.fail_on == "proven":
            return [result for result in judged if result.is_proven]
        least = WEIGHT[Severity(self.fail_on)]
        severe = [result for result in judged if WEIGHT[result.finding.severity] >= least]
        return [r for r in severe if self.fail_on_model or r.finding.origin == "static" or r.is_proven]

    @property
    def audited_in_full(self) -> set[str]:
        return set(self.files) - {problem.path for problem in self.problems}

    @property
    def unreadable(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.kind == "unreadable" and not problem.accepted]

    @property
    def not_judged(self) -> list[Problem]:
        """The problems that could hide something which blocks."""
        return [
            problem
            for problem in self.problems
            if not problem.accepted and self._concerns_change(problem)
            if problem.kind == "unreadable" or self.fail_on != "never"
            if self.base or problem.kind not in ("syntax", "internal")
        ]

    def _concerns_change(self, problem: Problem) -> bool:
        """A file that a change did not touch was just as hard to read before."""
        return self.base is None or not problem.is_about_one_file or problem.path in self.affected

    @property
    def exit_status(self) -> int:
        if self.not_judged:
            return 2
        # A proof would have let a model's alert block.
        could_block = self.could_not_prove and len(self._replace(fail_on_model=True).failing) > len(self.failing)
        if could_block or (self.could_not_prove and self.fail_on == "proven"):
            return 2
        return int(bool(self.failing))

    def narrowed(self) -> "Report":
        """Only what the change can have touched."""
        if self.base is None:
            return self
        return self._replace(
            files=[path for path in self.files if path in self.affected],
            results=[result for result in self.results if result.path in self.affected or result.awaits_approval],
            problems=list(filter(self._concerns_change, self.problems)),
            unused_ignores=[ignore for ignore in self.unused_ignores if ignore.path in self.affected],
        )
