"""A claim becomes a result, or is merged with the static finding on the same fault."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sentry.findings import UNREAD, Finding, Severity, Site, Step, Tier
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.events import Frame
from sentry.results import Report, Result, Suppression, Verdict
from sentry.review.messages import one_line
from sentry.review.outcome import ReviewOutcome, key_of
from sentry.review.reading.brief import claimable
from sentry.review.reading.claims import Claim
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import fingerprints, locate
from sentry.rules.logic import RULE as LOGIC
from sentry.solidity.program.symbols import Function

_LABEL = "reported by the model"
_ID_IN_BRACKETS = re.compile(r" ?\(S\d+(?:[,/ -]+S\d+)*\)")  # it means nothing to a reader of the report


class Ruling(NamedTuple):
    stands: bool | None  # None: the model cannot tell
    confidence: int
    why: str
    same_as: str  # the fingerprint of a static finding, or empty


class Recorder:
    def __init__(self, outcome: ReviewOutcome, flow: Flow, report: Report) -> None:
        self.outcome, self.flow, self.report = outcome, flow, report
        self._rules = claimable(report.rules)
        self._owners: dict[str, list[Function]] = {}  # of the claims with each fingerprint

    def is_wanted(self, claim: Claim) -> bool:
        """False for a kind that the settings leave out."""
        return self._rule(claim) in self._rules

    def record(self, claim: Claim, ruling: Ruling | None, static: Sequence[Finding]) -> None:
        """With no ruling it is a lead. Whatever the ruling, it can only add to a static finding."""
        finding = self._finding(claim)
        verdict = ruling and Verdict(bool(ruling.stands), ruling.confidence, _plain(ruling.why))
        if twin := next((each for each in static if _is_same_fault(each, finding, ruling)), None):
            if verdict and verdict.instance:
                self.outcome.confirmed[key_of(twin)] = verdict._replace(reason=finding.message)
            return
        owners = self._owners.setdefault(finding.fingerprint, [])
        if owners and claim.owner not in owners:
            return  # the reading of another function came to the same statement
        if owners:
            again = fingerprints.digest(finding.fingerprint, str(len(owners)))
            finding = finding._replace(sites=(Site(finding.location, again),))
        owners.append(claim.owner)
        result = Result(finding)
        if verdict and verdict.instance:
            result = Result(finding._replace(tier=Tier.ALERT))
        elif verdict:
            # Those words would mark it as resting on code that is not on disk.
            reason = f"refuted by the model: {verdict.reason.replace(UNREAD, 'was not read')}"
            result = Result(finding._replace(rejected=reason), Suppression("rejected", reason))
        if verdict:
            self.outcome.verdicts[key_of(finding)] = verdict
        if self.report.base and not claim.said.introduced:
            result = result._replace(state="existing")
        self.outcome.discovered.append(result)

    def _rule(self, claim: Claim) -> str:
        """A kind that does not exist, or that only a comparison can show, is a fault of logic."""
        named = claim.said.kind.replace(" ", "").lower()
        return named if named in KINDS and claimable([named]) else LOGIC

    def _finding(self, claim: Claim) -> Finding:
        rule, said, report = self._rule(claim), claim.said, self.report
        audited = set(report.files).intersection(report.affected if report.base else report.files)
        primary = next(cite for cite in claim.cites if cite.function.file.path in audited)
        function = primary.function
        frame = Frame(function, self.flow.body(function), None, function.node, ())
        return Finding(
            rule,
            Severity(said.severity),
            Tier.LEAD,
            0,
            _plain(said.fault) or KINDS[rule].title,
            _LABEL,
            (Site(primary.location, fingerprints.of_site(rule, frame, primary.node)),),
            tuple(Step(cite.location, _LABEL if cite == primary else "cited by the model") for cite in claim.cites),
            _plain(said.fix) or KINDS[rule].fix,
            locate.subject(function, function.contract),
            origin="model",
        )


def _is_same_fault(static: Finding, claimed: Finding, ruling: Ruling | None) -> bool:
    if ruling and ruling.same_as == static.fingerprint:
        return True
    place = claimed.location
    return static.rule == claimed.rule and any(
        site.location.path == place.path and place.line <= site.location.line <= place.end_line for site in static.sites
    )


def _plain(text: str) -> str:
    return one_line(_ID_IN_BRACKETS.sub("", text))
