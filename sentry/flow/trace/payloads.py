"""What a low-level call's data says."""

from __future__ import annotations

from sentry.flow.trace.values import Value
from sentry.solidity.tables import names


def payload_of(data: Value) -> Value:
    """Assembly passes a `bytes` value as its address plus 32."""
    start = data.args[0] if data.op == "encode" and data.data == "assembly" else data
    if start is not data and start.op == "+" and 32 in (start.args[0].number, start.args[1].number):
        return start.args[start.args[0].number == 32]
    return data


def decoded(given: tuple[Value, ...]) -> tuple[str, tuple[Value, ...]]:
    """The function and arguments in a low-level call's data. Before 0.5 the call itself took them."""
    first = given[0]
    if first.op == "encode" and first.data == "assembly":
        return "?", ()
    head, *arguments = first.args if first.op == "encode" and first.args else given
    if head.op == "selector":
        return head.data, tuple(arguments)
    if head.number is not None:
        return names.SELECTORS.get(head.number, "?"), tuple(arguments)
    if head.is_constant:
        texts = [part.data for part in head.parts() if part.op == "constant" and isinstance(part.data, str)]
        if texts and "(" in texts[0]:
            return texts[0].partition("(")[0], tuple(arguments)
    return "?" if first.data == "words" else "", ()
