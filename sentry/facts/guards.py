"""Who can reach an event: what the conditions on its paths demand of the caller."""

from __future__ import annotations

from enum import IntEnum

from sentry.facts.initializers import runs_once
from sentry.facts.routers import routes_to
from sentry.facts.storage_sharing import delegations_to, is_behind_proxy, refuses_own_address
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.contents import parts_of
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Event, Input, Opaque, Read, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.places import Place, Slot, loaded_from, per_slot
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.values import (
    ARGUMENT,
    CALLVALUE,
    CARRIED,
    COMPARISONS,
    HASHED,
    ORIGIN,
    RESULT,
    SENDER,
    SIGNED,
    STORAGE,
    THIS,
    TIME,
    UNKNOWN,
    Value,
    make,
    negation,
)
from sentry.solidity.tables import names

CALLER = SENDER | ORIGIN
_FEWEST_SETTERS = 6


class Access(IntEnum):
    ANYONE = 0
    HOLDER = 1  # of a record, a membership or an approval that anyone can come to have
    SIGNED = 2  # a signature or a proof authorises it
    UNSURE = 3  # code that is not on disk may check the caller
    PRIVILEGED = 4
    NOBODY = 5


def access(trace: Trace, event: Event) -> Access:
    if not trace.is_entry:
        return Access.PRIVILEGED if trace.is_constructor else Access.UNSURE
    if _is_stateless_library(trace):
        return Access.UNSURE
    for level, mask in _masks(trace):
        if trace.always_with(event, mask):
            return level
    if _is_routed(trace) and not (isinstance(event, Call) and event.how in ("selfdestruct", "delegatecall")):
        return Access.PRIVILEGED
    return Access.HOLDER if _acts_on_own_record(trace, event) else Access.ANYONE


@remembered
def _is_routed(trace: Trace) -> bool:
    """It is a module's function, and each router that runs it does so only for the privileged."""
    routes = routes_to(trace)
    return bool(routes) and all(
        any(level >= Access.PRIVILEGED and router.always_with(call, mask) for level, mask in _masks(router))
        for router, call in routes
    )


def is_open(trace: Trace, event: Event) -> bool:
    """Whether a caller with no privilege can get here."""
    return access(trace, event) <= Access.SIGNED


@remembered
def guards(trace: Trace) -> dict[Event, Access]:
    """The events that restrict the caller."""
    judge = _Judge(trace)
    found: dict[Event, Access] = {}
    for check in trace.checks:
        if check.deps & (CALLER | SIGNED | UNKNOWN | HASHED | RESULT):
            found[check] = min(judge.level(check.condition, True), Access.PRIVILEGED)
        elif check.deps & STORAGE and check.enforced:
            found[check] = _stored_leave(trace, check.condition)
    for event, level in list(found.items()):
        if level is Access.SIGNED and event.loop:
            found[event.loop] = level  # a loop over the signatures that a threshold demands
    for opaque in trace.opaque:
        if _may_guard(trace, opaque):
            found[opaque] = Access.UNSURE
    for call in trace.calls:
        if not call.message.caught:
            found[call] = _delegated_check(trace, call)
    return {event: level for event, level in found.items() if level}


def _stored_leave(trace: Trace, condition: Value) -> Access:
    """A requirement that never looks at the caller, and that only another's earlier act can meet."""
    subject = _demanded(condition)
    if not (subject and (place := loaded_from(subject))):
        return Access.ANYONE
    if any(key.op == "calldata" for key in place.keys):
        return Access.HOLDER  # this very call was queued
    if _was_scheduled(trace, place):
        return Access.HOLDER
    is_flag = subject.op == "load" and not place.keys and not subject.event.version
    if is_flag and not place.variable and not trace.deployment.writes_to(place):
        return Access.UNSURE  # whoever delegates to this code raises it
    return Access.PRIVILEGED if is_flag and _is_raised_for_privileged(trace.deployment, place) else Access.ANYONE


def _was_scheduled(trace: Trace, entry: Place) -> bool:
    """The privileged chose these very arguments and a time. Whoever calls then only uses that entry up."""
    if not entry.keys or trace.acted_on & trace.of_kind(Input) & ~depended_on(entry.keys):
        return False
    timed = depended_on(check for check in trace.requirements if check.deps & TIME)
    return (
        any(read.place.key == entry.key for read in trace.among(timed, Read))
        and any(write.place.key == entry.key and write.value.number == 0 for write in trace.writes)
        and not trace.flows_to(CALLER, "effect")
        and _only_guarded_fill(trace.deployment, entry)
    )


@per_slot
def _is_raised_for_privileged(deployment: Deployment, flag: Place) -> bool:
    """It is set only for the length of a call that checks its own caller."""
    writes = deployment.writes_to(flag)
    lowered = masks_by((writer, write.bit) for writer, write in writes if write.value.number == 0)
    raised = [(writer, write) for writer, write in writes if write.value.number != 0]
    return bool(raised) and all(
        writer.always_before(write, lowered.get(writer, 0)) and writer.always_with(write, _caller_checks(writer))
        for writer, write in raised
    )


@remembered
def _caller_checks(trace: Trace) -> int:
    judge = _Judge(trace)
    return bits(c for c in trace.checks if c.deps & CALLER and judge.level(c.condition, True) >= Access.UNSURE)


@remembered
def _masks(trace: Trace) -> list[tuple[Access, int]]:
    """Each level that a guard has, the strictest first, with the bits of the guards that are at least as strict."""
    found = guards(trace)
    levels = sorted(set(found.values()), reverse=True)
    return [(level, bits([event for event, own in found.items() if own >= level])) for level in levels]


@remembered
def _claims(trace: Trace) -> list[Event]:
    """The checks that tie the caller only to an account that the caller names, or that such a contract names."""
    suspects = [c for c in trace.checks if c.deps & CALLER and c.deps & ARGUMENT and c not in guards(trace)]
    judge = _Judge(trace, claimed=Access.HOLDER)
    return [check for check in suspects if judge.level(check.condition, True)]


def _acts_on_own_record(trace: Trace, event: Event) -> bool:
    """Naming oneself stops nobody, but it does keep the caller to what is kept for that account."""
    if not _claims(trace):
        return False
    named, restricting, has_record = _claimed_accounts(trace)
    if not trace.always_with(event, restricting):
        return False
    if isinstance(event, Write) and any(key.deps & named for key in event.place.keys):
        return not _is_list_of_callers(trace.deployment, event.place) or len(event.place.keys) > 1
    return has_record or (isinstance(event, Call) and event.how == "function" and bool(event.target.deps & named))


@remembered
def _claimed_accounts(trace: Trace) -> tuple[int, int, bool]:
    """The bits of the arguments that name them and of all checks on the caller, and whether a record is looked up."""
    named = depended_on(_claims(trace)) & trace.of_kind(Input)
    uses = [key for read in trace.reads for key in read.place.keys] + [note.value for note in trace.noted("hash")]
    uses += [a for call in trace.calls if call.name not in names.PAYING_CALLS for a in call.arguments]
    return named, bits([*_claims(trace), *guards(trace)]), bool(depended_on(uses) & named)


@per_slot
def _is_list_of_callers(deployment: Deployment, place: Place) -> bool:
    tested = any(read.place.is_callers and read.bit & other.required for other, read in deployment.reads_of(place))
    return tested and not is_ledger(deployment, place)


def is_guarded_by_proxy(trace: Trace, event: Event) -> bool:
    """Every proxy that runs this code does so only for the privileged. Its own code can still be destroyed."""
    if isinstance(event, Call) and event.how in ("selfdestruct", "delegatecall") and not refuses_own_address(trace):
        return False
    delegations = delegations_to(trace.deployment)
    return bool(delegations) and all(
        max(access(proxy, call), _to_choose(proxy, call.target, place)) >= Access.PRIVILEGED
        for proxy, call, place in delegations
    )


@remembered
def leaves_guard_to_dispatcher(deployment: Deployment) -> bool:
    """It is made to run behind a proxy, has many setters, and checks no caller anywhere. Nobody forgets them all."""
    transactions = deployment.transactions
    if len(transactions) < _FEWEST_SETTERS or any(
        level >= Access.PRIVILEGED for trace in transactions for level in guards(trace).values()
    ):
        return False
    setters = sum(any(w.value.op == "input" and not w.place.keys for w in trace.writes) for trace in transactions)
    return setters >= _FEWEST_SETTERS and is_behind_proxy(deployment)


def _to_choose(trace: Trace, target: Value, place: Place) -> Access:
    """What it takes for a chosen address to be the one in this place."""
    if target.op != "select":
        return Access.ANYONE if any(map(place.is_read_by, target.choices())) else Access.NOBODY
    judge = _Judge(trace)
    arms = zip(target.args, (True, False), strict=False)
    return min(max(judge.level(target.args[2], holds), _to_choose(trace, arm, place)) for arm, holds in arms)


def _may_guard(trace: Trace, opaque: Opaque) -> bool:
    if names.NOT_A_GUARD_NAME.search(opaque.name) or names.INITIALIZER_NAME.match(opaque.name):
        return False
    return opaque.is_modifier or not opaque.bit & trace.used


def _delegated_check(trace: Trace, call: Call) -> Access:
    """Another contract is shown the caller and answers only by reverting."""
    if call.how != "function" or call.target.origins & (ARGUMENT | SENDER) or call.bit & trace.used:
        return Access.ANYONE
    if not any(argument.op == "sender" for argument in call.arguments):
        return Access.SIGNED if _verifies(call) else Access.ANYONE
    asks = call.message.is_view or names.ASSERTION_NAME.match(call.name)
    if asks and not trace.is_bound and (targets := trace.deployment.targets(call, bound=True)):
        return min(map(_demanded_by, targets))
    return Access.UNSURE if asks else Access.ANYONE


def _demanded_by(callee: Trace) -> Access:
    """What another contract asks of this one's caller. A test that is not understood may still be a guard."""
    level = min((access(callee, end) for end in callee.exits), default=Access.UNSURE)
    looks = (callee.tested | depended_on(callee.calls) | depended_on(callee.opaque)) & CALLER
    return level if level is Access.PRIVILEGED else Access.UNSURE if level or looks else Access.ANYONE


def _verifies(call: Call) -> bool:
    """It is named as a check of a signature or a proof, and its declaration, if any, takes one."""
    if not (names.VERIFIERS.fullmatch(call.name) or names.VERIFIER_NAME.match(call.name)):
        return False
    declaration = call.message.declaration
    kinds = [declared.kind for declared in declaration.parameter_types] if declaration else ["unknown"]
    return kinds.count("word") > 1 or any(kind in ("bytes", "array", "struct", "unknown") for kind in kinds)


def is_caller(value: Value) -> bool:
    """The caller's address, perhaps masked, shifted or hashed."""
    about_code = value.op == "code" or (value.op == "field" and value.args[0].op == "code")
    return bool(value.origins & CALLER) and not value.origins & ~(CALLER | HASHED) and not about_code


class _Judge:
    def __init__(self, trace: Trace, claimed: Access = Access.ANYONE) -> None:
        self.trace = trace
        self.claimed = claimed  # the worth of a comparison with something that the caller chooses
        self.known: dict[tuple[Value, bool], Access] = {}
        self.states: dict[tuple[Value, Value, bool], Access] = {}

    def level(self, condition: Value, holds: bool) -> Access:
        if (condition, holds) not in self.known:
            self.known[condition, holds] = self._compound(condition, holds)
        return self.known[condition, holds]

    def _compound(self, condition: Value, holds: bool) -> Access:
        op, args = condition.op, condition.args
        if condition.number is not None:
            return Access.ANYONE if bool(condition.number) == holds else Access.NOBODY
        if op == "!":
            return self.level(args[0], not holds)
        if op in ("&&", "||") or (op == "|" and holds):
            levels = [self.level(arg, holds) for arg in args]
            return max(levels) if (op == "&&") == holds else min(levels)
        if op == "either":
            return min(self.level(arg, holds) for arg in args)
        if op == "select":
            first = max(self.level(args[2], True), self.level(args[0], holds))
            return min(first, max(self.level(args[2], False), self.level(args[1], holds)))
        if op == "carried":
            return self.level(args[0], holds)
        level = self._atom(condition if holds else negation(condition))
        if op in ("==", "!=") and args[0].op == "select" and args[1].number is not None:
            return max(level, self._state(args[0], args[1], (op == "==") == holds))
        return level

    def _state(self, value: Value, wanted: Value, is_equal: bool) -> Access:
        """What it takes for a value that is worked out from other conditions to be this one, or not to be."""
        if value.op != "select":
            return self.level(make("==", (value, wanted)), is_equal)
        if (key := (value, wanted, is_equal)) not in self.states:
            arms = zip(value.args, (True, False), strict=False)
            levels = (max(self.level(value.args[2], way), self._state(arm, wanted, is_equal)) for arm, way in arms)
            self.states[key] = min(levels)
        return self.states[key]

    def _atom(self, condition: Value) -> Access:
        op, args = condition.op, condition.args
        if op == "succeeded":
            return _delegated_check(self.trace, condition.event) if condition.event else Access.ANYONE
        if op == "==":
            for one, other in (args, args[::-1]):
                if is_caller(one):
                    return min(self._named(choice) for choice in other.choices())
            if any(_may_be_caller(one, other) for one, other in (args, args[::-1])):
                return Access.UNSURE
        if condition.deps & SIGNED and op not in ("!", "!="):
            return Access.SIGNED
        hashes = op in ("==", "pure") and any(a.origins & HASHED and a.deps & ARGUMENT for a in args)
        if hashes and ((op == "==" and condition.origins & STORAGE) or any(map(self._is_commitment, args))):
            return Access.SIGNED  # the arguments must match a stored commitment
        subject = _demanded(condition)
        return self._standing(subject) if subject else Access.ANYONE

    def _is_commitment(self, value: Value) -> bool:
        """A word that is kept here, or by a contract that the caller does not pick."""
        if value.op == "result" and isinstance(call := value.event, Call):
            is_word = [each.kind for each in call.message.returns or ()] == ["word"]
            return is_word and call.message.is_query and not call.target.deps & (ARGUMENT | CALLER)
        return value.op == "load" and value.event.type.kind == "word"

    def _named(self, expected: Value) -> Access:
        """What it takes to be this account."""
        if expected.op == "load" and (write := _overwritten(expected.event)) and is_chosen(self.trace, write.value):
            return Access.ANYONE
        if is_chosen(self.trace, expected) and not is_caller(expected):
            return max(self.claimed, self._pinned(expected))
        return _named_caller(self.trace, expected)

    def _pinned(self, given: Value) -> Access:
        """What it takes to be an account that the caller names, where another requirement narrows that choice."""
        fixed = (each for each in equals(self.trace, given) if not is_chosen(self.trace, each))
        levels = [_named_caller(self.trace, each) for each in fixed]
        for condition in _always_required(self.trace):
            place = loaded_from(subject) if (subject := _demanded(condition)) else None
            if (
                place
                and [key.key for key in place.keys] == [given.key]
                and _only_guarded_fill(self.trace.deployment, place)
            ):
                levels.append(Access.PRIVILEGED)
        return max(levels, default=Access.ANYONE)

    def _standing(self, subject: Value) -> Access:
        """What it takes for this value to be set."""
        if subject.op == "&":
            return max(self._standing(arg) for arg in subject.args)
        if subject.op in (">>", "cast"):  # one bit of a word of roles
            return self._standing(subject.args[0])
        if place := loaded_from(subject):
            write = _overwritten(subject.event) if subject.op == "load" else None
            return Access.ANYONE if write and write.value.number else self._listed(place)
        whole = subject.args[0] if subject.op in ("item", "field") else subject
        source = whole.event
        if isinstance(source, Call) and source.how in ("function", "staticcall"):
            if _verifies(source):
                return Access.SIGNED
            if source.name in names.TOKEN_AMOUNT_CALLS or not source.deps & CALLER:
                return Access.ANYONE
            if not source.message.is_query or source.target.origins & SENDER:
                return Access.ANYONE
            if is_chosen(self.trace, source.target):
                return self.claimed
            return Access.HOLDER if source.deps & ARGUMENT else Access.PRIVILEGED
        unread = isinstance(source, Opaque) and (whole.deps & CALLER or not source.arguments)
        computed = whole.op == "pure" and whole.deps & CALLER and whole.deps & (STORAGE | UNKNOWN)
        return Access.UNSURE if unread or computed else Access.ANYONE

    def _listed(self, place: Place) -> Access:
        if not any(key.deps & CALLER for key in place.keys):
            proof = any(key.op in ("hash", "calldata") and key.deps & ARGUMENT for key in place.keys)
            return Access.HOLDER if proof else Access.ANYONE
        if is_ledger(self.trace.deployment, place):
            return Access.ANYONE
        if any(key.origins & ARGUMENT for key in place.keys) or _anyone_joins(self.trace.deployment, place):
            return Access.HOLDER
        return Access.PRIVILEGED


@remembered
def _always_required(trace: Trace) -> list[Value]:
    """The conditions that hold whenever the call succeeds."""
    found = [check.condition for check in trace.requirements if all(end.dominators & check.bit for end in trace.exits)]
    for condition in found:
        if condition.op == "&&":
            found += condition.args
        elif condition.op == "!" and condition.args[0].op == "||":
            found += map(negation, condition.args[0].args)
    return found


def equals(trace: Trace, value: Value) -> list[Value]:
    """What it must be equal to for the call to succeed."""
    sides = (condition.args for condition in _always_required(trace) if condition.op == "==")
    return [other for pair in sides for one, other in (pair, pair[::-1]) if one.key == value.key]


@per_slot
def _only_guarded_fill(deployment: Deployment, place: Place) -> bool:
    """Each function that adds to this list asks who calls it, or runs only to set the contract up."""

    def asks(writer: Trace) -> bool:
        listed = any(read.place.is_callers and read.bit & writer.required for read in writer.reads)
        return listed or not _self_appointed(writer)

    writers = [writer for writer, write in deployment.writes_to(place) if write.value.number != 0]
    return bool(writers) and all(map(asks, writers)) and not is_ledger(deployment, place)


def _may_be_caller(answer: Value, expected: Value) -> bool:
    """Code that is not on disk names an account, which must be a stored one. A bridge's library tells who sent so."""
    stored = expected.op == "load" and expected.event.type.is_account
    return stored and isinstance(answer.event, Opaque) and not answer.deps & ARGUMENT


def is_chosen(trace: Trace, value: Value) -> bool:
    """The caller's own address, an argument, or the answer of a contract that an argument names."""
    value = value.settled().unpacked()
    source = (value.args[0] if value.op in ("item", "field") else value).event
    if isinstance(source, Call) and source.how != "create":
        return is_chosen(trace, source.target)
    given = value.origins & ~CARRIED == ARGUMENT and not any(part.op == "pure" for part in value.parts())
    return given or is_caller(value)


def _overwritten(read: Read) -> Write | None:
    """A write to this very entry earlier in the call, unless it only fills an entry that is unset."""
    write = read.version
    if not write or write.place.key != read.place.key:
        return None
    before = write.predecessors[0]
    return None if isinstance(before, Check) and not before.enforced and before.deps & STORAGE else write


def _named_caller(trace: Trace, expected: Value) -> Access:
    if is_caller(expected):
        return Access.ANYONE  # tx.origin == msg.sender only keeps contracts out
    if expected.origins & SIGNED:
        return Access.SIGNED
    if expected.origins & HASHED and expected.origins & (STORAGE | THIS):
        return Access.PRIVILEGED  # an address derived from a factory's
    place = loaded_from(expected.unpacked())
    return (
        Access.HOLDER
        if expected.deps & ARGUMENT or (place and _anyone_buys(trace.deployment, place))
        else Access.PRIVILEGED
    )


def _demanded(condition: Value) -> Value | None:
    """The value that a condition wants to be set: `x`, `x != 0`, `x == 2` or `x > 0`."""
    if condition.op == "!":
        return None
    if condition.op not in COMPARISONS:
        return condition
    left, right = condition.args
    if condition.op == "==":
        return left if right.is_constant and right.number != 0 else None
    if condition.op == "!=":
        return left if right.number == 0 else None
    return right if left.is_constant else None


@per_slot
def is_ledger(deployment: Deployment, place: Place) -> bool:
    """Whether a variable holds amounts: something is added to it, taken from it or paid into it."""
    return any(
        write.value.origins & CALLVALUE
        or (write.value.op == "+" and any(map(write.place.is_read_by, write.value.args)))
        or (write.value.op == "-" and write.place.is_read_by(write.value.args[0]))  # `1 - flag` toggles
        for _, write in deployment.writes_to(place)
        if len(write.place.slot) >= len(place.slot)
    )


@per_slot
def _anyone_joins(deployment: Deployment, place: Place) -> bool:
    """Callers enter themselves in this list, and do more there than take a role."""
    for writer, write in deployment.writes_to(place):
        if write.place.is_callers and write.value.number != 0 and _self_appointed(writer):
            busy = len(writer.writes) > 2 and write.place.slot not in _slots_set_for_others(writer)
            if busy or writer.actions or writer.used & CALLVALUE or not write.value.is_constant:
                return True
    return False


@remembered
def _slots_set_for_others(trace: Trace) -> set[Slot]:
    return {write.place.slot for write in trace.writes if not write.place.is_callers}


def consents(trace: Trace, event: Event, account: Value) -> bool:
    """Whether every path ties the account to the caller, or to a signature."""
    return trace.always_with(event, _consents(trace, account.key, account.deps & trace.of_kind(Input)))


@remembered_by(lambda account_key, sources: (account_key, sources))
def _consents(trace: Trace, account_key: int, sources: int) -> int:
    """An account goes by its key, and the bits of the arguments that it comes from."""
    ties = [check for check in trace.checks if check.deps & sources and _ties(check.condition)]
    approvals = [
        write
        for write in trace.writes
        if write.place.is_callers and any(key.key == account_key for key in write.place.keys)
    ]
    asked = [
        call
        for call in trace.calls
        if not call.target.origins & ARGUMENT
        and (call.name == "permit" or (call.message.is_query and call.deps & SENDER and call.deps & sources))
    ]
    return bits([*ties, *approvals, *asked])


def _ties(condition: Value) -> bool:
    if condition.op in ("==", "!=") and is_caller(condition.args[0]) != is_caller(condition.args[1]):
        return condition.op == "=="
    if not condition.deps & (CALLER | SIGNED):
        return False
    # That a transfer succeeded says nothing of who asked for it.
    outcomes = [part.event for part in condition.parts(RESULT) if part.op == "result"]
    return not any(call.name in names.PULLING_CALLS for call in outcomes)


@remembered
def _self_appointed(writer: Trace) -> bool:
    tested = parts_of([check.condition for check in writer.checks], CALLER)
    asked = any(part.op == "==" and part.origins & CALLER for part in tested)
    return writer.is_entry and not asked and not writer.opaque and not runs_once(writer)


@per_slot
def _anyone_buys(deployment: Deployment, place: Place) -> bool:
    """A seat that goes to whoever pays for it, such as the highest bidder's."""
    return any(
        write.value.op == "sender" and (writer.used & CALLVALUE or writer.actions) and _self_appointed(writer)
        for writer, write in deployment.writes_to(place)
    )


def partly_guarded(trace: Trace, event: Event) -> bool:
    """Some path to the event looks at who the caller is, in a way that is not understood to cover all of them."""
    idle = _switched_off(trace) | _self_checks(trace) | _unread_options(trace)
    return any(trace.shares_path(event, mask & ~idle) for _, mask in _masks(trace))


@remembered
def _unread_options(trace: Trace) -> int:
    """The bits of unread functions that do one of the jobs from which the caller picks, and are not told who calls."""
    picks = bits(c for c in trace.checks if not c.enforced and c.condition.origins & ~CARRIED == ARGUMENT)
    jobs = (each for each in trace.opaque if each.arguments and not each.is_modifier and not each.deps & CALLER)
    return bits(
        job for job in jobs if job.dominators & picks and not any(trace.always_after(e, job.bit) for e in trace.exits)
    )


@remembered
def _self_checks(trace: Trace) -> int:
    """The bits of the tests that the caller is this contract. On one branch they allow nesting, and guard no other."""
    tests = (check for check in trace.requirements if check.condition.op == "==")
    return bits(check for check in tests if {arg.op for arg in check.condition.args} == {"sender", "this"})


@remembered
def _switched_off(trace: Trace) -> int:
    """The bits of the guards on a branch that the caller can skip, with an argument that has no other effect,
    and of those whose failure is caught."""
    idle = trace.of_kind(Input) & ~trace.acted_on
    switches = bits(c for c in trace.checks if c.deps & idle and not c.deps & ~(idle | ARGUMENT) and not c.enforced)
    switches |= bits(c for c in trace.checks if c.condition.op == "succeeded" and not c.enforced)
    skippable = [guard for guard in guards(trace) if (guard.dominators | guard.bit) & switches] if switches else []
    return bits(guard for guard in skippable if not any(trace.always_after(end, guard.bit) for end in trace.exits))


@remembered
def _is_stateless_library(trace: Trace) -> bool:
    """It refuses to run at its own address and keeps nothing, so it acts only for whoever delegates to it."""
    return refuses_own_address(trace) and not any(entry.writes for entry in trace.deployment.entries)


@remembered
def privileged_guard(trace: Trace) -> Event | None:
    """The first guard that keeps the whole function to some, or a modifier that is not on disk and may."""
    for event, level in guards(trace).items():
        known = level is Access.PRIVILEGED or (
            level is Access.UNSURE and (event.deps & CALLER or isinstance(event, Check) or _is_modifier(event))
        )
        if known and (not isinstance(event, Check) or event.enforced):
            return event
    return None


def _is_modifier(event: Event) -> bool:
    return isinstance(event, Opaque) and event.is_modifier
