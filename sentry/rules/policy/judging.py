"""Hold each entry point against the rules that cover it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from sentry.facts.summary.model import Action, Effect
from sentry.findings import Finding, Location, Severity, Site, Step, Subject, Tier, Way
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.events import Event
from sentry.rules.engine import fingerprints, locate
from sentry.rules.policy.conduct import Conduct, conduct_of
from sentry.rules.policy.model import Demand, Fact, Policy
from sentry.rules.policy.vocabulary import is_picked
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract

_RANKS = {Severity.HIGH: 98.0, Severity.MEDIUM: 89.0, Severity.LOW: 59.0}
_MOST_KEPT_EVENTS = 100_000
# What is said when it is required and missing, and when it is forbidden and there.
_WORDS = {
    Fact.CALLER: ("is not restricted to {}", "is restricted to {}", "privileged callers"),
    Fact.ROLE: ("is not restricted to {}", "is restricted to {}", "a role"),
    Fact.LOCK: ("holds no lock", "holds a lock", ""),
    Fact.PAUSE: ("does not stop for {}", "stops for {}", "a pause"),
    Fact.CALLS_BEFORE: ("{}() need not have run", "{}() can have run", ""),
    Fact.CALLS_AFTER: ("{}() need not follow", "{}() can follow", ""),
    Fact.CALLS: ("need not call {}()", "calls {}()", ""),
    Fact.WRITES: ("need not write {}", "writes {}", ""),
    Fact.PAYS: ("need not pay", "pays", ""),
    Fact.CONDITION: ("need not check {}", "checks {}", ""),
    Fact.EMITS: ("need not emit {}", "emits {}", "an event"),
    Fact.ONLY: ("only {} may", "", ""),
}


class Ruling(NamedTuple):
    policy: Policy
    conduct: Conduct
    breaches: list[tuple[Demand, Event]]  # the first event at which each demand fails


def deployed_with(program: Program, paths: Iterable[str]) -> list[Contract]:
    """The deployed contracts that hold these files' code."""
    own = [c for path in paths if (file := program.file(path)) for c in file.contracts if c.node.kind == "contract"]
    return list(dict.fromkeys(each for c in own for each in (*[c] * c.is_deployable, *program.leaves(c))))


def rulings(flow: Flow, contracts: Iterable[Contract], policies: Sequence[Policy]) -> Iterator[Ruling]:
    """One for each rule and each entry point that it covers."""
    for contract in contracts:
        if flow.size > _MOST_KEPT_EVENTS:
            flow.forget_traces()
        applying = [policy for policy in policies if is_picked(contract, policy)]
        for function in contract.entries if applying else ():
            conduct = conduct_of(flow.deployment(contract).trace(function))
            for policy in applying:
                if events := conduct.picked(policy.where):
                    failing = ((d, next((e for e in events if not conduct.keeps(d, e)), None)) for d in policy.demands)
                    yield Ruling(policy, conduct, [(demand, event) for demand, event in failing if event])


def breaches(program: Program, targets: Collection[str], policies: Sequence[Policy]) -> list[Finding]:
    """One finding for each rule and function, however many contracts inherit it."""
    found: dict[tuple[str, Location, str], Finding] = {}
    for ruling in rulings(Flow(program), deployed_with(program, targets), policies):
        if ruling.breaches and (finding := _finding(ruling)).location.path in targets:
            found.setdefault((finding.rule, finding.subject.location, finding.subject.function), finding)
    return list(found.values())


def breach_text(ruling: Ruling) -> str:
    def said(demand: Demand) -> str:
        *sentences, anything = _WORDS[demand.fact]
        return sentences[demand.is_forbidden].format(" or ".join(demand.names) or anything)

    deed = _deed(ruling.conduct.effect(ruling.breaches[0][1]))
    return ", and ".join(dict.fromkeys([*deed, *(said(demand) for demand, _ in ruling.breaches)]))


def _deed(effect: Effect | None) -> list[str]:
    if effect is None or not effect.changes_state:
        return ["runs"]
    verb = "writes" if effect.action is Action.WRITE else "sends" if effect.target == "ether" else "calls"
    return [f"{verb} {effect.text}"]


def _finding(ruling: Ruling) -> Finding:
    policy, conduct, ((demand, event), *_) = ruling
    trace, function, home = conduct.trace, conduct.trace.function, conduct.summary.identity.home
    deployed = conduct.summary.identity.contract
    if function.file.is_dependency:
        subject, place = (
            Subject(deployed, function.name, home),
            home._replace(end_line=home.line, end_column=home.column + 1),
        )
    else:
        subject = locate.subject(function, function.contract)
        place = locate.location(function.file, locate.node_in(trace.root, event))
    witness = conduct.witness(demand, event)
    shown = [
        (event, "it comes down to this"),
        *([(witness, "forbidden" if demand.is_forbidden else "not on every path, or not in time")] if witness else []),
    ]
    steps = [
        step for each, label in sorted(shown, key=lambda pair: pair[0].index) if (step := locate.step(each, label))
    ]
    fingerprint = fingerprints.digest(policy.id, subject.contract, function.signature)
    return Finding(
        rule=policy.id,
        severity=policy.severity,
        tier=Tier.ALERT,
        rank=_RANKS[policy.severity],
        message=f"{policy.message}: {function.name}() {breach_text(ruling)}",
        label="breaks the rule",
        sites=(Site(place, fingerprint),),
        evidence=tuple({step.location: step for step in (*steps, Step(place, "breaks the rule"))}.values()),
        fix="keep the rule, or change it in sol-sentry.toml",
        subject=subject,
        entry=subject._replace(contract=deployed),
        facts={"entry_signature": function.signature},
        ways=(Way(fingerprint, function.signature, fingerprints.digest(policy.id)[:12]),),
    )
