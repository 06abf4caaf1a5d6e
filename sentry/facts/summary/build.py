"""From a trace to its summary."""

from collections.abc import Iterator

from sentry.facts.guards import Access, guards
from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.facts.origins import payments_in
from sentry.facts.summary.clauses import FALSE, clauses_of, comparison
from sentry.facts.summary.expressions import NO_REVERT, ZERO, Expressions, Naming
from sentry.facts.summary.model import (
    Action,
    Clause,
    Comparison,
    Condition,
    Effect,
    Expression,
    Guard,
    Identity,
    Principal,
    Standing,
    Summary,
)
from sentry.facts.summary.principals import guard_clauses, principal
from sentry.facts.summary.purposes import purpose_of
from sentry.facts.summary.sites import Sites, routine_of, span
from sentry.facts.tokens import transfer_by_call
from sentry.facts.untrusted_calls import untrusted_calls
from sentry.flow.trace.contents import loads
from sentry.flow.trace.events import Call, Check, Event, Opaque, Read, Write
from sentry.flow.trace.expand import MAX_SIZE_FOR_VIEWS
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import writes_over
from sentry.solidity.tables import names, unread

_NEAREST_BRANCHES = 3


def summarise(trace: Trace, naming: Naming | None = None) -> Summary:
    return _Summariser(trace, naming or Naming()).summary()


class _Summariser:
    def __init__(self, trace: Trace, naming: Naming) -> None:
        self.trace, self.naming = trace, naming
        self.expression, self.site = Expressions(naming, {each.condition.key for each in trace.requirements}), Sites()
        self.locks = mutexes(trace)
        self.branches = bits(check for check in trace.checks if not check.enforced)
        self.guards = {event: list(self._guards(event, level)) for event, level in guards(trace).items()}
        self.guards |= {each: list(self._guards(each, Access.UNSURE)) for each in trace.opaque if _is_guard(each)}

    def summary(self) -> Summary:
        trace, contract = self.trace, self.trace.deployment.contract
        conditions = sorted(self._conditions(), key=lambda each: (sorted(each.clause), each.purpose))
        runs = frozenset(routine_of(frame.function) for frame in trace.frames)
        parameters = tuple(parameter.name for parameter in trace.function.node.parameters)
        locks = [self.expression.path(write.place) for write in trace.writes if write.place.slot in self.locks]
        routine = routine_of(trace.function)
        home = (
            span(contract.file, contract.node.start, contract.node.end)
            if contract and not routine.is_own
            else routine.extent
        )
        effects = tuple(self._effects())
        return Summary(
            Identity(contract.name if contract else "", routine, parameters, runs, home),
            tuple(conditions),
            frozenset(self._implied()),
            effects,
            frozenset((*locks, *(lock for lock in self.locks if isinstance(lock, str)))),
            runs_once(trace),
            self._always_reverts(),
            bool(payments_in(trace)),
            any(call.way != "erc777" for call in untrusted_calls(trace)),
            not trace.failure and len(trace.events) + len(trace.frames) < MAX_SIZE_FOR_VIEWS,
            frozenset(() if effects else self._unavoidable_guards()),
        )

    def _clauses(self, event: Event) -> list[Clause]:
        """What must hold to get past it. A call that is made only so that it can revert has to succeed."""
        if isinstance(event, Check):
            return clauses_of(event.condition, True, self.expression)
        if isinstance(event, Call | Opaque):
            return [frozenset((Comparison("!=", self.expression(event.value), NO_REVERT),))]
        return []

    def _guards(self, event: Event, level: Access) -> Iterator[Guard]:
        site = self.site(event.frame, event.node)
        for clause in guard_clauses(self._clauses(event)):
            if level is Access.UNSURE and isinstance(event, Opaque | Call) and _is_guard(event):
                yield Guard(frozenset(Principal(Standing.ROLE, test, test.left.text) for test in clause), site)
            elif clause:
                yield Guard(frozenset(principal(test, level) for test in clause), site)

    def _who(self, effect: Event) -> frozenset[Guard]:
        trace = self.trace
        near = [event for event in self.guards if event is not effect and trace.shares_path(effect, event.bit)]
        always = [event for event in near if trace.always_with(effect, event.bit)]
        found = [guard for event in always for guard in self.guards[event]]
        others = [event for event in near if event not in always]
        if trace.always_with(effect, bits(others)):  # each path has one of them
            either = [guard for event in others for guard in self.guards[event]]
            if either:
                found.append(Guard(frozenset().union(*(guard.principals for guard in either)), either[-1].site))
        return frozenset(guard for guard in found if not any(other.principals < guard.principals for other in found))

    def _unavoidable_guards(self) -> Iterator[Guard]:
        for event, own in self.guards.items():
            if all(end is event or self.trace.always_with(end, event.bit) for end in self.trace.exits):
                yield from own

    def _demands(self) -> Iterator[Event]:
        trace = self.trace
        yield from (check for check in trace.requirements if not check.frame.foreign)
        views = (call for call in trace.calls if call.how == "function" and call.message.is_view)
        yield from (call for call in views if self._unused(call) and not call.message.caught)
        yield from (each for each in trace.opaque if _is_demand(each))

    def _unused(self, event: Event) -> bool:
        return not event.bit & self.trace.used

    def _conditions(self) -> Iterator[Condition]:
        trace = self.trace
        for event in self._demands():
            site, unless = self.site(event.frame, event.node), self._unless(event)
            reads = list(trace.among(loads(trace)(event.condition), Read)) if isinstance(event, Check) else []
            updated = frozenset(self.expression.path(r.place) for r in reads if writes_over(trace, r.place) & r.past)
            guarding = [{each.test for each in guard.principals} for guard in self.guards.get(event, ())]
            for clause in self._clauses(event):
                purpose = purpose_of(trace, event, clause, reads, is_guard=clause in guarding)
                yield Condition(clause, unless, purpose, updated, site, event.bit)

    def _unless(self, event: Event) -> Clause:
        ways_round: set[Comparison] = set()
        branches = event.dominators & self.branches
        for _ in range(_NEAREST_BRANCHES):
            if branches and isinstance(branch := self.trace.last(branches), Check):
                branches &= ~branch.bit
                ways_round.update(*clauses_of(branch.condition, False, self.expression))
        return frozenset(ways_round)

    def _implied(self) -> Iterator[Comparison]:
        for compute in self.trace.computations:
            if compute.operator == "-" and compute.detail.checked and compute.detail.type.kind != "int":
                yield comparison("<=", self.expression(compute.right), self.expression(compute.left))
            elif compute.operator in ("/", "%") and compute.right.number is None and compute.detail.checked:
                yield comparison("!=", self.expression(compute.right), ZERO)
        for call in self.trace.calls:
            if call.how == "function" and not call.message.caught:
                yield comparison("!=", self.expression(call.target), ZERO)

    def _always_reverts(self) -> bool:
        trace = self.trace
        impossible = bits(check for check in trace.requirements if self._clauses(check) == FALSE)
        return not trace.failure and (not trace.exits or trace.always_before(trace.events[0], impossible))

    def _effects(self) -> Iterator[Effect]:
        trace = self.trace
        writes = [write for write in trace.writes if write.place.slot not in self.locks]
        unread_calls = [each for each in trace.opaque if not _is_demand(each) and self._unused(each)]
        events: list[Event] = [*writes, *trace.actions, *unread_calls, *trace.emits]
        for event in sorted(events, key=lambda event: event.index):
            if not event.frame.foreign:
                yield self._effect(event)
        if trace.root.results and trace.exits:
            end, results = trace.exits[-1], tuple(map(self.expression, trace.root.results))
            site = self.site(trace.root, trace.function.node)
            yield Effect(Action.RETURN, "", (), results, self._who(end), True, "its result", site, end.bit, end.past)

    def _effect(self, event: Event) -> Effect:
        of = self.expression
        action, target, text, checked = Action.EMIT, "event", "an event", True
        keys: tuple[Expression, ...] = ()
        operands: tuple[Expression, ...] = ()
        if isinstance(event, Write):
            action, target, text = Action.WRITE, of.path(event.place), event.place.name
            keys, operands = tuple(map(of, event.place.keys)), (of(event.value),)
        elif isinstance(event, Call):
            transfer = transfer_by_call(self.trace).get(event)
            action = Action.PAY if transfer and not transfer.is_incoming else Action.CALL
            name = event.name or ("ether" if event.sends_ether else event.how)
            payload = (event.payload,) if event.payload and not event.name else event.arguments
            target, keys, operands = self.naming.of(name), (of(event.target),), tuple(map(of, (event.sent, *payload)))
            text = f"Ether to {keys[0].text}" if name == "ether" else f"{keys[0].text}.{name}()"
            text = f"a new {event.name or 'contract'}" if event.how == "create" else text
            checked = self._is_checked(event)
        elif isinstance(event, Opaque):
            action, target, text = Action.UNREAD, self.naming.of(event.name), f"{event.name}()"
            operands = tuple(map(of, event.arguments))
        site = self.site(event.frame, event.node)
        return Effect(action, target, keys, operands, self._who(event), checked, text, site, event.bit, event.past)

    def _is_checked(self, call: Call) -> bool:
        returns = call.message.returns
        has_answer = call.is_low_level or call.message.caught or returns != ()
        if call.how == "transfer" or call.message.wrapper or not has_answer:
            return True
        is_token_call = call in transfer_by_call(self.trace) or call.name == "approve"
        flags_failure = call.is_low_level or (returns[0].kind == "bool" if returns else is_token_call)
        return not flags_failure or not self._unused(call)


def _is_guard(unseen: Opaque | Call) -> bool:
    """Where the code cannot be read or followed, its name is all that there is to go by."""
    return bool(unread.GUARD_NAME.match(unseen.name))


def _is_demand(opaque: Opaque) -> bool:
    """Code that is not on disk, and that by its place or its name is there to revert."""
    by_name = unread.PAUSE_NAME.search(opaque.name) or names.INITIALIZER_NAME.match(opaque.name)
    is_modifier = opaque.is_modifier and opaque.frame.function.node.kind != "constructor"  # else a base's arguments
    return is_modifier or _is_guard(opaque) or bool(by_name)
