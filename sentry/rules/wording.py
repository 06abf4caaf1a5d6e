"""The code's own words for an event."""

import re
from itertools import takewhile

from sentry.facts.origins import inputs_of
from sentry.flow.trace.events import Call, Event, Frame, Write
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern

_LONGEST = 60
_NOISE = pattern(r"//[^\n]*|/\*.*?\*/", re.S)
_SPACE = pattern(r"\s+(?=[.,)\]])|(?<=[(\[.])\s+")
_RESULT = "the result"
_UNNAMED = {"calldata": "msg.data", "timestamp": "block.timestamp", "number": "block.number"}
_GLOBALS = {"sender": "msg.sender", "origin": "tx.origin", "this": "this", "callvalue": "msg.value"}


def code(frame: Frame, node: nodes.Node) -> str:
    source = _NOISE.sub(" ", frame.function.file.text.slice(node.start, min(node.end, node.start + 2000)))
    text = " ".join(_SPACE.sub("", source).split()).removesuffix(";")
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."


def text(event: Event) -> str:
    return code(event.frame, event.node)


def written(write: Write) -> str:
    function = write.frame.function
    in_view = not (function.file.is_dependency or function.in_library) and not isinstance(write.node, nodes.YulCall)
    return code(write.frame, write.target) if in_view else write.place.name


def callee(call: Call) -> str:
    target = call.message.target
    if isinstance(target, nodes.Call) and isinstance(target.callee, nodes.TypeExpression) and target.arguments:
        target = target.arguments[0]  # payable(x) and address(x) say no more than x
    return code(call.frame, target) if target else call.name


def called(call: Call) -> str:
    return f"{callee(call)}.{call.message.wrapper or call.message.name or call.how}()"


def named(trace: Trace, value: Value) -> str:
    """A short name for where a value comes from."""
    value = value.choices()[0]
    if value.op in _GLOBALS:
        return _GLOBALS[value.op]
    if place := loaded_from(value):
        return place.name
    if value.op in ("item", "cast", "carried"):
        return named(trace, value.args[0])
    if value.op == "field":
        return f"{named(trace, value.args[0])}.{value.data}".removeprefix(f"{_RESULT}.")
    if given := inputs_of(trace, value):
        return given[0].name or "an argument"
    if isinstance(value.event, Call):
        return called(value.event)
    if value.label or value.event:
        return value.label or text(value.event)
    if value.op == "constant":
        return str(value.data)
    inner = next((arg for arg in value.args if not arg.is_constant), None)
    return named(trace, inner) if inner else _UNNAMED.get(value.op, _RESULT)


def quoted(trace: Trace, value: Value) -> str:
    """Like `named`, set off from the sentence, since a name such as `to` reads as one of its words."""
    name = named(trace, value)
    return name if name in (*_GLOBALS.values(), _RESULT) else f"`{name}`"


def function(trace: Trace) -> str:
    return trace.function.name + "()"


def called_from_contract(call: Call) -> str:
    """Like `called`, but a call that a library makes goes by the library function that the contract used."""
    inside = list(takewhile(lambda frame: frame.function.in_library, call.frame.stack()))
    if not inside or not inside[-1].parent:
        return called(call)
    used = inside[-1].function
    return f"{used.contract.name}.{used.name}()" if used.contract else f"{used.name}()"


def division(event: Event, other: Event) -> str:
    """Its code, where that is short and in the same function as the other event."""
    shown = text(event)
    return shown if event.frame is other.frame and not shown.endswith("...") else "an earlier division"
