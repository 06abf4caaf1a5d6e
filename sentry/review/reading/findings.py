"""A claim becomes a result, or is merged with the static finding on the same fault."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sentry.findings import UNREAD, Finding, Severity, Site, Step, Tier
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.events import Frame
from sentry.results import Report, Result, Suppression, Verdict
from sentry.review.context.statements import function_at
from sentry.review.messages import one_line
from sentry.review.outcome import ReviewOutcome, key_of
from sentry.review.reading.brief import claimable
from sentry.review.reading.claims import Claim
from sentry.review.reading.suggestions import suggestion
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import fingerprints, locate
from sentry.rules.logic import OPEN, REPLACEMENT
from sentry.rules.logic import RULE as LOGIC
from sentry.rules.secrets.search import is_secret_rule
from sentry.solidity.program.symbols import Function

_LABEL = "reported by the model"
_ID_IN_BRACKETS = re.compile(r" ?\(S\d+(?:[,/ -]+S\d+)*\)")  # it means nothing to a reader of the report
_MOST_KNOWN = 20


class Ruling(NamedTuple):
    stands: bool | None  # None: it stays open
    confidence: int
    why: str


class Recorder:
    def __init__(self, outcome: ReviewOutcome, flow: Flow, report: Report) -> None:
        self.outcome, self.flow, self.report = outcome, flow, report
        self._rules = claimable(report.rules)
        self._owners: dict[str, list[Function]] = {}  # of the claims with each fingerprint
        self._static: dict[Function | None, list[Finding]] = defaultdict(list)
        for result in report.results:
            if not (result.is_rejected or result.state == "existing" or is_secret_rule(result.finding.rule)):
                self._static[function_at(flow.program, result.finding.location)].append(result.finding)

    def known(self, functions: Iterable[Function]) -> list[Finding]:
        """The static findings in them. One that the base had too would hide a claim of a new fault."""
        found = (finding for function in dict.fromkeys(functions) for finding in self._static[function])
        return sorted(found, key=lambda finding: -finding.rank)[:_MOST_KNOWN]

    def is_wanted(self, claim: Claim) -> bool:
        """False for a kind that the settings leave out."""
        return self._rule(claim) in self._rules

    def record(self, claim: Claim, ruling: Ruling) -> None:
        """Whatever the ruling, it can only add to a static finding."""
        finding, why = self._finding(claim), _plain(ruling.why)
        if finding.location == claim.cites[0].location and (code := suggestion(claim.cites[0], claim.said.replacement)):
            finding = finding._replace(facts={REPLACEMENT: code})
        twin = next(
            (each for each in self.known(c.function for c in claim.cites) if _is_same(each, finding, claim)), None
        )
        if twin and ruling.stands and key_of(twin) not in self.outcome.confirmed:
            self.outcome.confirmed[key_of(twin)] = finding
            reason = why if twin.tier is Tier.LEAD else finding.message
            self.outcome.verdicts[key_of(twin)] = Verdict(True, ruling.confidence, reason)
            return
        owners = self._owners.setdefault(finding.fingerprint, [])
        if (owners and claim.owner not in owners) or (twin and twin.tier is Tier.ALERT and not ruling.stands):
            return  # the reading of another function came to the same statement, or an alert is there already
        if owners:
            again = fingerprints.digest(finding.fingerprint, str(len(owners)))
            finding = finding._replace(sites=(Site(finding.location, again),))
        owners.append(claim.owner)
        if ruling.stands is None:
            result = Result(finding._replace(lead_reason=OPEN, facts={OPEN: why}))
        elif ruling.stands:
            result = Result(finding._replace(tier=Tier.ALERT))
        else:
            # Those words would mark it as resting on code that is not on disk.
            reason = f"refuted by the model: {why.replace(UNREAD, 'was not read')}"
            result = Result(finding._replace(rejected=reason), Suppression("rejected", reason))
        if ruling.stands is not None:
            self.outcome.verdicts[key_of(finding)] = Verdict(ruling.stands, ruling.confidence, why)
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


def _is_same(static: Finding, claimed: Finding, claim: Claim) -> bool:
    if claim.same_as == static.fingerprint:
        return True
    place = claimed.location
    return static.rule == claimed.rule and any(
        site.location.path == place.path and place.line <= site.location.line <= place.end_line for site in static.sites
    )


def _plain(text: str) -> str:
    return one_line(_ID_IN_BRACKETS.sub("", text))
