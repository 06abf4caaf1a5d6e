"""What a rule says, and how a rule declares itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Event, Frame
from sentry.flow.trace.trace import Trace
from sentry.rules.source import Source
from sentry.solidity.syntax.nodes import Node
from sentry.support.records import Record


class Claim(NamedTuple):
    """A rule's verdict on one event. The finding's sentence is the name of its function followed by `says`."""

    at: Event
    says: str
    label: str
    steps: Sequence[tuple[Event, str]] = ()
    lead: str | None = None  # the name of the reason why this is only a lead
    rejected: str | None = None  # the one protection that keeps this from being an alert; it drops a lead
    severity: Severity | None = None
    within: Sequence[Event] = ()  # the rest of the fault: the finding sits in the deepest function that holds it all
    frame: Frame | None = None  # where it sits, when the rule knows better
    signals: Iterable[str] = ()  # what the ranking may weigh
    fix: str | None = None
    facts: Mapping[str, str] = {}
    choice: str | None = None  # the design choice behind it: alerts of one kind that share it are shown as one


Check = Callable[[Trace], Iterable[Claim]]
Inspection = Callable[[Source], Iterable[Claim]]


class Kind(Record):
    id: str  # class/kind
    title: str
    severity: Severity  # the usual one; each finding has its own
    tier: Tier  # the usual one
    default_on: bool = True
    fix: str = ""
    check: Check | None = None
    needs: str = "events"  # the list of a trace without which the check has nothing to say
    inspect: Inspection | None = None  # a check of each function as it is written
    reads: tuple[type[Node], ...] = ()  # if any are given, that check has nothing to say of a function without them


DECLARED: list[Kind] = []


def kind(
    rule: str,
    title: str,
    severity: Severity,
    fix: str,
    tier: Tier = Tier.ALERT,
    *,
    needs: str = "events",
    on: bool = True,
) -> Callable[[Check], Check]:
    def declare(check: Check) -> Check:
        DECLARED.append(Kind(rule, title, severity, tier, on, fix=fix, check=check, needs=needs))
        return check

    return declare


def written_kind(
    rule: str, title: str, severity: Severity, fix: str, tier: Tier = Tier.ALERT, *, reads: tuple[type[Node], ...] = ()
) -> Callable[[Inspection], Inspection]:
    """A kind that shows in one function's text, and needs no trace."""

    def declare(inspect: Inspection) -> Inspection:
        DECLARED.append(Kind(rule, title, severity, tier, fix=fix, inspect=inspect, reads=reads))
        return inspect

    return declare


def also_written(rule: str, *, reads: tuple[type[Node], ...] = ()) -> Callable[[Inspection], Inspection]:
    """The forms of a declared kind that show only in a function's text."""

    def declare(inspect: Inspection) -> Inspection:
        declared = next(each for each in DECLARED if each.id == rule)
        declared.inspect, declared.reads = inspect, reads
        return inspect

    return declare


def signals(**present: object) -> list[str]:
    return [name for name, value in present.items() if value]


def doubt(**reasons: object) -> str | None:
    """The first of these reasons for a lead that holds. docs/report.schema.json lists their names."""
    return next((name for name, holds in reasons.items() if holds), None)


def in_project(topic: str) -> str:
    """A choice that a team makes once."""
    return topic


def in_contract(trace: Trace, topic: str = "") -> str:
    contract = trace.deployment.contract
    return f"{contract.file.path}:{contract.name}:{topic}" if contract else f"{trace.function.file.path}:{topic}"
