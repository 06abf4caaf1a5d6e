"""What an entry point does, in the words of a team's rules."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import pairwise

from sentry.facts.summary.build import summarise
from sentry.facts.summary.expressions import Expressions, Naming
from sentry.facts.summary.model import Action, Condition, Effect, Guard, Purpose, Site, Summary
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event, Frame
from sentry.flow.trace.trace import Trace, bits
from sentry.rules.policy.model import Demand, Fact, Names, Where
from sentry.support.lazy import cached_property

_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_EVENT = re.compile(r"(?:emit\s+)?(?:[\w$]+\.)?([\w$]+)")


def fits(names: Names, *spellings: str) -> bool:
    return any(fnmatchcase(spelling, name) for name in names for spelling in spellings)


def _mentions(names: Names, texts: Iterable[str]) -> bool:
    """`owner` is the value in `_owner` too. No names stand for any."""
    words = {word.strip("_") for text in texts for word in _WORD.findall(text)}
    return not names or any(all(fits((part.strip("_"),), *words) for part in name.split(".")) for name in names)


def _on_the_way(site: Site) -> list[str]:
    """The functions and modifiers that lead to a check, what those that only check are given, and the check's text."""
    given = [link for link, inner in pairwise(site) if inner.routine.is_modifier or inner.routine.is_view]
    written = [link.code for link in (*given, *site[-1:]) if link.routine.is_own]
    return [*(link.routine.name for link in site[1:]), *written]


def _named(names: Names, guard: Guard) -> list[bool]:
    """For each caller that the guard lets in, whether it goes by one of the names."""
    by_way = len(guard.principals) == 1 and _mentions(names, _on_the_way(guard.site))
    by_modifier = _mentions(names, [link.routine.name for link in guard.site[1:]])
    return [by_way or by_modifier or _mentions(names, [each.test.text]) for each in guard.principals]


class Conduct:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.trace)

    @cached_property
    def _effects(self) -> dict[int, Effect]:
        return {effect.bit: effect for effect in self.summary.effects}

    def effect(self, event: Event) -> Effect | None:
        return self._effects.get(event.bit)

    def picked(self, where: Where) -> list[Event]:
        """The events that a rule is about. None, if it does not cover this entry point."""
        events = self._deeds(where)
        return [event for event in events if self._admits(where.role, event)] if where.role else events

    def _deeds(self, where: Where) -> list[Event]:
        trace, function = self.trace, self.trace.function
        spellings = (function.name, f"{function.contract.name if function.contract else ''}.{function.name}")
        if (where.function and not fits(where.function, *spellings)) or fits(where.excepted, *spellings):
            return []
        parts = [self.writes(where.writes)] if where.writes else []
        parts += [self.calls(where.calls)] if where.calls else []
        parts += [self.payments()] if where.pays else []
        if parts:
            return sorted({event for part in parts for event in part}, key=lambda e: e.index) if all(parts) else []
        changes = [trace.last(effect.bit) for effect in self.summary.changes] if trace.changes_state else []
        return changes or (list(trace.exits) if where.function else [])

    def writes(self, names: Names) -> list[Event]:
        """A variable stands for its fields, and a field's name for it in any struct. A whole struct holds each."""
        path = Expressions(Naming()).path
        patterns = tuple(f"*.{name}.*" for name in names)
        return [
            write
            for write in self.trace.writes
            if fits(patterns, f".{path(write.place)}.") or any(n.startswith(f"{path(write.place)}.") for n in names)
        ]

    def payments(self) -> list[Event]:
        paid = self.summary.changes if self.trace.calls else ()
        return [self.trace.last(effect.bit) for effect in paid if effect.action is Action.PAY]

    def calls(self, names: Names) -> list[Event]:
        """External calls, and the first event of each function or modifier that runs."""
        trace = self.trace
        events: list[Event] = [each for each in trace.opaque if fits(names, each.name)]
        for call in trace.calls:
            receiver = call.message.receiver.contract
            owners = [receiver.name] if receiver else []
            owners += [Expressions(Naming())(call.target).text] if any("." in name for name in names) else []
            name = call.name or call.how
            if fits(names, name, *(f"{owner}.{name}" for owner in owners)):
                events.append(call)
        starts = (trace.first(frame.span, Event) for frame in self.frames(names))
        return [*events, *(event for event in starts if event and event.live)]

    def frames(self, names: Names) -> list[Frame]:
        def spellings(frame: Frame) -> tuple[str, str]:
            function = frame.function
            return function.name, f"{function.contract.name if function.contract else ''}.{function.name}"

        return [frame for frame in self.trace.frames if frame.parent and fits(names, *spellings(frame))]

    def emits(self, names: Names) -> list[Event]:
        return [emit for emit in self.trace.emits if not names or fits(names, event_name(emit))]

    def keeps(self, demand: Demand, event: Event) -> bool:
        """What is required must hold on every path through the event, and what is forbidden on none."""
        trace, fact, names = self.trace, demand.fact, demand.names
        if fact is Fact.LOCK:
            return bool(self.summary.locks) != demand.is_forbidden
        if fact is Fact.ONLY:
            inside = set(self.frames(names)).intersection(event.frame.stack())
            return bool(inside or self.picked(Where(function=names)))
        if fact in (Fact.CALLER, Fact.ROLE):
            return self._keeps_caller(demand, event)
        mask = bits(self._evidence(demand))
        if demand.is_forbidden:
            paths = {Fact.CALLS_BEFORE: event.past, Fact.CALLS_AFTER: trace.following(event)}
            return not mask & paths.get(fact, trace.on_paths_of(event))
        if mask & event.bit or self._is_part_of_the_step(demand, event):
            return True
        always = {Fact.CALLS_BEFORE: trace.always_after, Fact.CALLS_AFTER: trace.always_before}
        return always.get(fact, trace.always_with)(event, mask)

    def witness(self, demand: Demand, event: Event) -> Event | None:
        """Of something forbidden, or of a required step that comes too early, too late or not always."""
        return next((each for each in self._evidence(demand) if self.trace.shares_path(event, each.bit)), None)

    def guards(self, event: Event) -> list[Guard]:
        effect = self.effect(event)
        return list(effect.who if effect else self.summary.who)

    def _keeps_caller(self, demand: Demand, event: Event) -> bool:
        guards = [guard for guard in self.guards(event) if demand.names or guard.is_privileged]
        if demand.is_forbidden:
            return not any(any(_named(demand.names, guard)) for guard in guards)
        return any(all(_named(demand.names, guard)) for guard in guards)

    def _admits(self, role: Names, event: Event) -> bool:
        """Alone, or as one of several callers."""
        return any(any(_named(role, guard)) for guard in self.guards(event))

    def _is_part_of_the_step(self, demand: Demand, event: Event) -> bool:
        """Or the step is a function that does nothing which could be placed on a path."""
        frames = self.frames(demand.names) if demand.fact.startswith(Fact.CALLS) else []
        formulas = (
            [f.name for frame in self.trace.frames for _, f, _ in frame.formulas]
            if demand.fact.startswith(Fact.CALLS)
            else []
        )
        return any(not frame.span or frame in event.frame.stack() for frame in frames) or fits(demand.names, *formulas)

    def _evidence(self, demand: Demand) -> Iterable[Event]:
        fact, names = demand.fact, demand.names
        if fact.startswith(Fact.CALLS):
            return self.calls(names)
        if fact is Fact.WRITES:
            return self.writes(names)
        if fact is Fact.EMITS:
            return self.emits(names)
        if fact is Fact.PAYS:
            return self.payments()
        return self._checks(demand) if fact in (Fact.PAUSE, Fact.CONDITION) else ()

    def _checks(self, demand: Demand) -> Iterator[Event]:
        for condition in self.summary.conditions:
            is_wanted = demand.fact is Fact.CONDITION or condition.purpose is Purpose.PAUSE or bool(demand.names)
            if is_wanted and _mentions(demand.names, _spellings(condition)):
                yield self.trace.last(condition.bit)


def _spellings(condition: Condition) -> list[str]:
    about = [subject.partition(":")[2] for subject in condition.subjects]
    return [condition.text, *about, *_on_the_way(condition.site)]


def event_name(emit: Event) -> str:
    found = _EVENT.match(emit.frame.function.file.text.slice(emit.node.start, emit.node.end))
    return found[1] if found else ""


@remembered
def conduct_of(trace: Trace) -> Conduct:
    return Conduct(trace)
