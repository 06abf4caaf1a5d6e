"""Calls and payments to the project's own contracts that those cannot accept."""

from collections.abc import Iterator
from itertools import islice

from sentry.facts.switches import is_whole
from sentry.facts.tokens import name_of
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Event
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import first_to_use
from sentry.flow.trace.values import CALLVALUE, Value
from sentry.solidity.program.symbols import Contract, Function, Variable
from sentry.solidity.program.types import Type
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import conventions, names
from sentry.support.records import Record

_MOST_NAMESAKES = 8


class Mismatch(Record):
    call: Call
    contract: Contract
    namesake: Function | None  # with other parameters or results


def missing_functions(trace: Trace) -> Iterator[Mismatch]:
    """Calls through an interface that the contracts behind it do not inherit, and do not match."""
    for call in trace.calls:
        declared, interface = call.message.declaration, call.message.receiver.contract
        if (
            declared
            and interface
            and not call.message.caught
            and (found := _mismatch(trace.deployment, interface, declared))
        ):
            yield Mismatch(call, *found)


@remembered_by(lambda interface, declared: (interface, declared))
def _mismatch(
    deployment: Deployment, interface: Contract, declared: Function
) -> tuple[Contract, Function | None] | None:
    if interface.node.kind != "interface" or interface.file.is_dependency or declared.file.is_dependency:
        return None
    behind = deployment.flow.program.implementations(interface)
    candidates = behind or _named_after(interface)
    if not candidates or any(interface in each.order or _accepts(each, declared) for each in candidates):
        return None
    for each in candidates:
        deployment.other(each)
    namesakes = [(each, f) for each in candidates for f in each.entries if f.name == declared.name]
    return namesakes[0] if namesakes else (behind[0], None) if behind else None


def _named_after(interface: Contract) -> list[Contract]:
    """For IStrategy, contracts such as BaseStrategy that have all of its functions' names."""
    program, stem = interface.file.program, interface.name[1:]
    if len(interface.functions) < 2 or names.STANDARD_INTERFACE.search(interface.name):
        return []
    named = islice(
        (name for name in program.index.definers if name.endswith(stem) and name != interface.name), _MOST_NAMESAKES
    )
    found = filter(None, (program.only_contract_named(name, interface.file) for name in named))
    return [c for c in found if c.node.kind == "contract" and all(c.has_function(f.name) for f in interface.functions)]


def _accepts(contract: Contract, declared: Function) -> bool:
    if contract.has_missing_base or contract.has_function("fallback"):
        return True
    member = contract.member(declared.name)
    if isinstance(member, Variable):
        return member.node.visibility == "public"
    return any(
        each.node.visibility in ("public", "external")
        and _encode_alike(each.parameter_types, declared.parameter_types)
        and (len(each.return_types) >= len(declared.return_types) or any(t.is_reference for t in each.return_types))
        for each in (member if isinstance(member, list) else ())
    )


def _encode_alike(ours: list[Type], theirs: list[Type]) -> bool:
    return len(ours) == len(theirs) and all(
        None in (one, other) or one == other
        for one, other in zip(map(_abi_name, ours), map(_abi_name, theirs), strict=True)
    )


def _abi_name(declared: Type) -> str | None:
    """None for what cannot be told from here."""
    if declared.kind in ("contract", "address"):
        return "address"
    if declared.kind == "enum":
        return "uint8"
    if declared.kind == "array" and declared.element:
        return (inner := _abi_name(declared.element)) and inner + "[]"
    is_plain = declared.kind in ("uint", "int", "bool", "bytes") or declared.name.startswith("bytes")
    return declared.name if is_plain else None


class Exclusion(Record):
    call: Call
    guard: Check
    admitted: str  # whom the guard lets in
    is_certain: bool
    other: tuple[Call, Check] | None = None  # a call to the same contract that needs the caller to be someone else


def exclusions(trace: Trace) -> Iterator[Exclusion]:
    """Calls to a function of the project that demands another caller than this contract."""
    own = trace.deployment.contract
    for call, guard, account in _demands(trace) if own and own.is_deployable else ():
        place = loaded_from(account)
        declared = place.variable.type.contract if place and place.variable and len(place.slot) == 1 else None
        if account.op in ("this", "origin"):
            yield Exclusion(call, guard, "itself" if account.op == "this" else "no contract", True)
        elif place and declared and own:
            if (others := trace.deployment.flow.program.implementations(declared)) and not _may_be(
                own, declared, others
            ):
                yield Exclusion(call, guard, place.name, True)
        elif (
            place
            and conventions.OWNER_VARIABLE.match(place.name)
            and (other := _other_demand(trace.deployment, call, place))
        ):
            yield Exclusion(call, guard, place.name, False, other)


def _may_be(contract: Contract, declared: Contract, implementations: list[Contract]) -> bool:
    related = declared in contract.order or any(each in contract.order for each in implementations)
    return (
        related or contract.has_function("fallback") or all(contract.has_function(f.name) for f in declared.functions)
    )


@remembered
def _demands(trace: Trace) -> list[tuple[Call, Check, Value]]:
    """Each call to one contract of the project, with the account that a requirement there wants the caller to be."""
    found = []
    for call in trace.actions if trace.is_entry else ():
        behind = trace.deployment.behind(call) if call.message.declaration and not call.message.caught else []
        if len(behind) != 1 or behind[0] is trace.deployment or not loaded_from(call.target):
            continue
        for callee in trace.deployment.targets(call):
            for check in callee.requirements:
                sides = check.condition.args if check.condition.op == "==" else ()
                always = callee.always_before(callee.events[0], check.bit)
                if always and [side.op for side in sides].count("sender") == 1:
                    found.append((call, check, sides[sides[0].op == "sender"]))
    return found


@remembered_by(lambda call, place: (call.target.key, place.slot))
def _other_demand(deployment: Deployment, call: Call, place: Place) -> tuple[Call, Check] | None:
    for trace in deployment.transactions:
        for other, guard, account in (
            _demands(trace) if any(c.target.key == call.target.key for c in trace.actions) else ()
        ):
            if other.target.key == call.target.key and (theirs := loaded_from(account)) and theirs.slot != place.slot:
                return other, guard
    return None


def _takes_plain_ether(contract: Contract) -> bool:
    doors = (f for f in contract.entries if f.node.kind in ("receive", "fallback"))
    return (
        contract.has_missing_base
        or contract.file.version < (0, 5)
        or any(f.node.mutability == "payable" for f in doors)
    )


def refused_payments(trace: Trace) -> Iterator[tuple[Call, Contract]]:
    """Plain Ether for a contract of the project that has neither `receive` nor a payable fallback."""
    for call in trace.actions:
        plain = call.how in ("transfer", "send") or (
            call.how == "call" and (not call.payload or call.payload.data == "")
        )
        place = loaded_from(call.target) if plain and call.sends_ether else None
        declared = place.variable.type.contract if place and place.variable and len(place.slot) == 1 else None
        behind = trace.deployment.flow.program.implementations(declared) if declared else []
        if behind and not any(_takes_plain_ether(trace.deployment.other(each).contract or each) for each in behind):
            yield call, behind[0]


def unreceivable_unwraps(trace: Trace) -> Iterator[Call]:
    """Wrapped Ether is turned back, which pays this contract, and it takes no plain Ether."""
    contract = trace.deployment.contract
    for call in trace.actions if contract and trace.is_entry else ():
        if call.name == "withdraw" and len(call.arguments) == 1 and contract and not _takes_plain_ether(contract):
            wrapped = any(
                conventions.WRAPPED_ETHER.search(name) for name in (call.message.receiver.name, name_of(call.target))
            )
            if wrapped and is_whole(trace.deployment):
                yield call


def unpayable_uses(trace: Trace) -> Iterator[Event]:
    """Where `msg.value` is first used, in a contract that no function lets Ether into."""
    if not (trace.is_entry and trace.function.file.version >= (0, 5) and trace.flows_to(CALLVALUE, "effect", "check")):
        return
    if not any(each.function.node.mutability == "payable" for each in trace.deployment.entries) and is_whole(
        trace.deployment
    ):
        yield from islice((event for event in trace.events if first_to_use(trace, event, CALLVALUE)), 1)


def is_stateless(trace: Trace) -> bool:
    """Such a contract is often run by delegation, and the Ether then goes to its host."""
    writes = (write for each in trace.deployment.entries for write in each.writes)
    return all(write.place.variable is None for write in writes)


def header(contract: Contract) -> nodes.Node:
    return nodes.Node(contract.node.start, contract.file.text.data.find(b"{", contract.node.start))
