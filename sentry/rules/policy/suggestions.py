"""The habits that hold throughout a project, as rules."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sentry.facts.habits import FEWEST_KEEPERS, habits
from sentry.facts.summary.model import Standing
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.events import Event
from sentry.flow.trace.lookup import grouped
from sentry.rules.policy.conduct import Conduct, conduct_of, event_name
from sentry.rules.policy.judging import rulings
from sentry.rules.policy.model import Demand, Fact, Policy, Where
from sentry.solidity.program.symbols import Contract, Function, Variable

_MOST_OF_A_KIND = 2
_WORDS = {
    Fact.CALLER: "check the caller",
    Fact.LOCK: "hold the lock",
    Fact.PAUSE: "stop for the pause",
    Fact.CALLS_BEFORE: "run {} first",
    Fact.CALLS_AFTER: "run {} afterwards",
    Fact.WRITES: "update {}",
    Fact.EMITS: "emit {}",
}


class _Draft(NamedTuple):
    where: Where
    demands: list[Demand]
    writers: set[Function]


def suggestions(flow: Flow, contracts: Sequence[Contract]) -> Iterator[tuple[Policy, int]]:
    """Each with the number of functions that keep it. Variables that are kept alike share a rule."""
    declared = [(base, v) for c in contracts for base in c.order if not base.file.is_dependency for v in base.variables]
    found = []
    for base, variable in dict.fromkeys(declared):
        heirs = list(dict.fromkeys([*[base] * base.is_deployable, *flow.program.leaves(base)]))
        if draft := _draft(flow, base, variable, heirs):
            found.append(draft)
    alike = grouped(((draft.where._replace(writes=()), frozenset(draft.demands)), draft) for draft in found)
    named: dict[str, tuple[Policy, int]] = {}
    for drafts in alike.values():
        policy = _as_rule(drafts)
        named.setdefault(policy.name, (policy, len({writer for draft in drafts for writer in draft.writers})))
    yield from named.values()


def _draft(flow: Flow, base: Contract, variable: Variable, heirs: list[Contract]) -> _Draft | None:
    where = Where(contract=(base.name,), writes=(variable.name,))
    entries = [conduct_of(trace) for heir in heirs for trace in flow.deployment(heir).transactions]
    writers = [conduct for conduct in entries if conduct.picked(where)]
    set_up = sorted({conduct.trace.function.name for conduct in writers if conduct.summary.runs_once})
    writers = [conduct for conduct in writers if conduct.trace.function.name not in set_up]
    if len({conduct.trace.function.name for conduct in writers}) < FEWEST_KEEPERS:
        return None
    where, first = where._replace(excepted=tuple(set_up)), writers[0]
    candidates = tuple(dict.fromkeys(_practices(first, first.picked(where)[0], variable)))
    tried = list(rulings(flow, heirs, [Policy(variable.name, "", where, candidates)]))
    unbroken = habits(tried, lambda ruling: [each for each in candidates if each not in dict(ruling.breaches)])
    kept = _fewest([habit.practice for habit in unbroken])
    if any(demand.fact is Fact.WRITES for demand in kept):
        kept.append(Demand(Fact.WRITES, where.writes))  # so variables that move together have equal habits
    return _Draft(where, kept, {conduct.trace.function for conduct in writers}) if kept else None


def _as_rule(drafts: list[_Draft]) -> Policy:
    where = drafts[0].where._replace(writes=tuple(name for draft in drafts for name in draft.where.writes))
    demands = [d for d in drafts[0].demands if not (d.fact is Fact.WRITES and d.names == where.writes)]
    duties = [
        words.format(_listed([name for demand in demands if demand.fact is fact for name in demand.names], "and"))
        for fact, words in _WORDS.items()
        if any(demand.fact is fact for demand in demands)
    ]
    title = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", f"{where.contract[0]}-{where.writes[0]}").lower()
    message = f"whatever changes {_listed(where.writes, 'or')} must {_listed(duties, 'and')}"
    return Policy(re.sub(r"[^a-z0-9]+", "-", title).strip("-")[:64], message, where, tuple(demands))


def _listed(items: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _practices(conduct: Conduct, write: Event, variable: Variable) -> Iterator[Demand]:
    """What one writer does, the most particular first."""
    trace, own_way = conduct.trace, set(write.frame.stack())
    for guard in sorted(conduct.guards(write), key=lambda each: each.text):
        if all(each.standing is Standing.ACCOUNT and each.text.isidentifier() for each in guard.principals):
            yield Demand(Fact.CALLER, tuple(sorted(each.text for each in guard.principals)))
    yield from (Demand(fact) for fact in (Fact.CALLER, Fact.LOCK, Fact.PAUSE))
    for frame in trace.frames:
        function = frame.function
        caller = frame.parent.parent if frame.parent and frame.parent.is_modifier else frame.parent
        is_step = caller in own_way and frame not in own_way and not function.file.is_dependency
        updates = any(each.is_among(frame.span) for each in trace.writes)
        is_check = function.is_view and not function.node.returns
        if is_step and not frame.is_modifier and (updates or is_check):
            yield Demand(Fact.CALLS_BEFORE if write.past & frame.span else Fact.CALLS_AFTER, (function.name,))
    for other in trace.writes:
        paired = other.place.variable
        if paired and paired is not variable and other.frame is write.frame:
            yield Demand(Fact.WRITES, (paired.name,))
    yield from (Demand(Fact.EMITS, (event_name(emit),)) for emit in trace.emits if emit.frame in own_way)


def _fewest(demands: list[Demand]) -> list[Demand]:
    kept: list[Demand] = []
    for demand in demands:
        if sum(each.fact is demand.fact for each in kept) < (1 if demand.fact is Fact.CALLER else _MOST_OF_A_KIND):
            kept.append(demand)
    return kept
