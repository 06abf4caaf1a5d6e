"""The calls that a test made, from forge's trace."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sentry.support.keccak import keccak256

CHEATCODES = "0x7109709ecfa91a80626ff3989d68f67f5b1dd12d"
_CONSOLE = "0x" + b"console.log".hex().rjust(40, "0")
_MOST_LINES = 200


def selector(signature: str) -> str:
    return keccak256(signature.encode())[:4].hex()


# Cheatcodes that change an account's storage or what its code does, each with the argument that names the account.
_MOCKS = [
    f"{name}(address,{value}{data},{answer})"
    for name, answer in (("mockCall", "bytes"), ("mockCallRevert", "bytes"), ("mockCalls", "bytes[]"))
    for value in ("", "uint256,")
    for data in ("bytes", "bytes4")
]
_REWRITING: dict[str, int | None] = {
    **dict.fromkeys(_MOCKS, 0),
    **dict.fromkeys(
        ("store(address,bytes32,bytes32)", "etch(address,bytes)", "mockFunction(address,address,bytes)"), 0
    ),
    **dict.fromkeys(("setArbitraryStorage(address)", "setArbitraryStorage(address,bool)"), 0),
    **dict.fromkeys(("copyStorage(address,address)", "cloneAccount(address,address)"), 1),
    "loadAllocs(string)": None,
}
_BY_SELECTOR = {selector(signature): signature for signature in _REWRITING}
_PRANKS = {
    selector(f"{name}(address{more})"): name.startswith("start")
    for name in ("prank", "startPrank", "broadcast", "startBroadcast")
    for more in ("", ",address", ",bool", ",address,bool")
}
_PRANK_ENDS = selector("stopPrank()"), selector("stopBroadcast()")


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


def rewrites(call: Call) -> tuple[str, str] | None:
    """The cheatcode and the account. An empty account is any."""
    if call.address != CHEATCODES or not (signature := _BY_SELECTOR.get(call.selector)):
        return None
    at = _REWRITING[signature]
    return signature.partition("(")[0], "" if at is None else f"0x{call.data[32 + 64 * at : 72 + 64 * at]}"


class CallReader:
    """forge records a call before a prank changes its caller. A prank can last from one trace into the next."""

    def __init__(self) -> None:
        self._pranks: dict[int, tuple[str, bool]] = {}  # by depth: the account, and whether it lasts

    def read(self, arena: Sequence[Mapping[str, Any]]) -> Call:
        """The nodes are in the order in which the calls began."""
        callers = [self._caller(node["trace"]) for node in arena]
        built: dict[int, Call] = {}
        for index in reversed(range(len(arena))):
            step = arena[index]["trace"]
            built[index] = Call(
                step["kind"],
                callers[index],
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

    def _caller(self, step: Mapping[str, Any]) -> str:
        depth, address, code, caller = step["depth"], step["address"].lower(), step["data"][2:10], step["caller"]
        if address == CHEATCODES and code in _PRANKS:
            self._pranks[depth] = f"0x{step['data'][34:74]}", _PRANKS[code]
        elif address == CHEATCODES and code in _PRANK_ENDS:
            self._pranks.pop(depth, None)
        elif address not in (CHEATCODES, _CONSOLE) and step["kind"] != "DELEGATECALL" and depth in self._pranks:
            caller, lasts = self._pranks[depth]
            if not lasts:
                del self._pranks[depth]
        return str(caller).lower()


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
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = [f"... {len(lines) - _MOST_LINES} more calls"]
    return "\n".join(lines)
