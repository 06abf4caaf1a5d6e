"""Patches that restrict who may call a function, with the project's own guard where it has one."""

import re
from collections.abc import Iterator

from sentry.facts.guards import Access, guards
from sentry.facts.origins import guarding_places
from sentry.flow.trace.events import Event
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, ORIGIN
from sentry.proof.errors import UnprovenError
from sentry.proof.generators import rewrite
from sentry.results import Patch
from sentry.rules.engine.locate import node_in
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.storage.proxies import Proxies
from sentry.solidity.tables import names

_PUBLIC = re.compile(rb"\bpublic\b")


def restrictions(trace: Trace, function: Function | None = None) -> Iterator[Patch]:
    """On the entry point, unless another function on its way is named."""
    function = function or trace.function
    contract = holder_of(function)
    for invocation in list(dict.fromkeys(_own_guards(trace, contract)))[:2]:
        yield Patch(f"add {invocation} to {function.name}()", (rewrite.with_modifier(function, invocation),))
    for _, _, place in list(guarding_places(trace.deployment).values())[:2]:
        variable = place.variable
        if variable and contract.member(variable.name) is variable:
            element = variable.type.element
            if variable.type.kind == "address" or (element and element.kind == "bool"):
                test = f"{variable.name}[msg.sender]" if element else f"msg.sender == {variable.name}"
                yield Patch(f"require {test} in {function.name}()", (rewrite.at_start(function, f"require({test});"),))
    for statement in list(dict.fromkeys(_guarding_statements(trace, contract)))[:2]:
        yield Patch(f"start {function.name}() with {statement}", (rewrite.at_start(function, statement),))
    if cause := _why_no_deployer(trace):
        raise UnprovenError(f"none of the project's own guards passed the test, and no owner is invented: {cause}")
    name = rewrite.fresh_name(contract, "deployer")
    declaration = f"address private {'immutable ' * (function.file.version >= (0, 7))}{name} = msg.sender;"
    edits = rewrite.at_start(function, f"require(msg.sender == {name});"), rewrite.with_members(contract, declaration)
    yield Patch(f"let only the deployer call {function.name}()", edits)


def _why_no_deployer(trace: Trace) -> str | None:
    """An owner whom only this function appoints, as an initializer does, cannot guard it."""
    deployment = trace.deployment
    if deployment.contract and (evidence := Proxies(deployment.flow.program).evidence(deployment.contract)):
        return f"{deployment.contract.name} {evidence}"
    for other in deployment.transactions:
        for guard in _guarding(other):
            places = [read.place for read in other.reads if read.feeds(guard)]
            appointed = any(write.place.overlaps(place) for write in trace.writes for place in places)
            constructed = any(by.is_constructor for place in places for by, _ in deployment.writes_to(place))
            if constructed or not appointed:
                return f"{other.function.name}() already has one"
    return None


def _guarding_statements(trace: Trace, contract: Contract) -> Iterator[str]:
    """Statements with which other functions check their caller, such as `_checkOwner();`."""
    for other in trace.deployment.transactions:
        for guard in _guarding(other) if other.function.contract in contract.order else ():
            around = list(rewrite.statements_around(other.function, node_in(other.root, guard)))
            if around and not guard.depends_on(ARGUMENT):
                yield " ".join(rewrite.source(other.function.file, around[0][1]).split())


def run_once(trace: Trace) -> Iterator[Patch]:
    function, contract = trace.function, holder_of(trace.function)
    for modifier in plain_modifiers(contract):
        if names.INITIALIZER_NAME.match(modifier.name) and "only" not in modifier.name.lower():
            yield Patch(f"add {modifier.name} to {function.name}()", (rewrite.with_modifier(function, modifier.name),))
    flag = rewrite.fresh_name(contract, f"{function.name}Done")
    check = rewrite.at_start(function, f"require(!{flag});", f"{flag} = true;")
    yield Patch(
        f"let {function.name}() run only once", (check, rewrite.with_members(contract, f"bool private {flag};"))
    )


def as_constructor(function: Function) -> Patch:
    """Before 0.5, by giving it the contract's name."""
    node, name = function.node, holder_of(function).name
    rename = rewrite.replace(function.file, node.start, node.header_end, f"function {name}()")
    return Patch(f"rename {function.name}() to {name}(), which makes it the constructor", (rename,))


def made_internal(function: Function) -> Iterator[Patch]:
    body = function.node.body
    written = _PUBLIC.search(function.file.text.data, function.node.header_end, body.start if body else 0)
    edit = rewrite.replace(function.file, *written.span(), "internal") if written else None
    yield Patch(f"make {function.name}() internal", (edit or rewrite.with_modifier(function, "internal"),))


def without_initializers(contract: Contract) -> Patch:
    call = "_disableInitializers();"
    if contract.constructor:
        edit = rewrite.at_start(contract.constructor, call)
    else:
        edit = rewrite.with_members(contract, f"constructor() {{\n    {call}\n}}")
    return Patch("let only a proxy be initialised", (edit,))


def holder_of(function: Function) -> Contract:
    if function.contract is None:
        raise UnprovenError(f"{function.name}() is in no contract")
    return function.contract


def plain_modifiers(contract: Contract) -> list[Function]:
    functions = (function for base in contract.order for function in base.functions)
    return [f for f in functions if f.node.kind == "modifier" and f.has_body and not f.node.parameters]


def _own_guards(trace: Trace, contract: Contract) -> Iterator[str]:
    """As the other functions use them; then those that are declared or inherited and not used."""
    for other in trace.deployment.transactions:
        for frame in other.frames:
            plain = frame.is_modifier and not any(argument.deps & ARGUMENT for argument in frame.arguments)
            usable = plain and frame.parent is other.root and contract.member(frame.function.name)
            if usable and any(frame in guard.frame.stack() for guard in _guarding(other)):
                yield rewrite.source(other.function.file, frame.node)
    for modifier in plain_modifiers(contract):
        if _guarding(trace.deployment.trace(modifier)):
            yield modifier.name


def _guarding(trace: Trace) -> list[Event]:
    """Also a call that may check the caller in another contract. The test tells whether it does."""
    levels = (Access.PRIVILEGED, Access.UNSURE)
    return [guard for guard, level in guards(trace).items() if level in levels and not guard.depends_on(ORIGIN)]
