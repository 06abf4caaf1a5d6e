"""The calls that a test made, from forge's trace."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

CHEATCODES = "0x7109709ecfa91a80626ff3989d68f67f5b1dd12d"
_MOST_LINES = 200


class Call(NamedTuple):
    kind: str  # CALL, STATICCALL, DELEGATECALL, CREATE and so on
    caller: str
    address: str
    data: str  # hexadecimal, with no prefix
    value: int
    succeeded: bool
    output: str
    gas: int
    depth: int
    inner: tuple[Call, ...]

    @property
    def selector(self) -> str:
        return "" if self.kind.startswith("CREATE") else self.data[:8]

    def walk(self, *, lasting: bool = False) -> Iterator[Call]:
        """The calls below this one, in order. With `lasting`, only those that no revert undid."""
        pending = list(self.inner[::-1])
        while pending:
            if (call := pending.pop()).succeeded or not lasting:
                yield call
                pending += call.inner[::-1]


def read_calls(arena: Sequence[Mapping[str, Any]]) -> Call:
    built: dict[int, Call] = {}
    for index in reversed(range(len(arena))):  # a child comes after its parent
        step = arena[index]["trace"]
        built[index] = Call(
            step["kind"],
            step["caller"].lower(),
            step["address"].lower(),
            step["data"][2:],
            int(step["value"], 16),
            step["success"],
            step["output"][2:],
            step["gas_used"],
            step["depth"],
            tuple(built[child] for child in arena[index]["children"]),
        )
    return built[0]


def render_calls(root: Call, labels: Mapping[str, str], signatures: Mapping[str, str]) -> str:
    lines = []
    for call in root.walk():
        if call.address != CHEATCODES and call.kind != "STATICCALL":
            caller, callee = (labels.get(address, address[:10]) for address in (call.caller, call.address))
            name = signatures.get(call.selector, f"0x{call.selector}" if call.selector else "")
            notes = [name, call.kind.lower() * (call.kind != "CALL"), f"{call.value} wei" * bool(call.value)]
            notes += [f"[{call.gas} gas]", "reverted" * (not call.succeeded)]
            lines.append(f"{'  ' * min(call.depth - 1, 20)}{caller} -> {callee} {' '.join(filter(None, notes))}")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"... and {len(lines) - _MOST_LINES} more calls"]
    return "\n".join(lines)
