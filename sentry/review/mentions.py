"""What a piece of syntax reads, sets and calls, by name alone."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from sentry.solidity import nodes as n

# A variable and the members below it. Indexes are left out: `a[i].b` is ("a", "b").
Path = tuple[str, ...]

CALLER: Path = ("msg", "sender")
_CALLER_CALLS = {"_msgSender", "msgSender", "caller", "origin"}
_NO_VALUES = {("this",), ("abi",), ("super",)}
_MUTATORS = {"push", "pop"}
# Assembly's memory and storage each count as one variable.
_YUL_STORES = {"mstore": "(memory)", "mstore8": "(memory)", "sstore": "(storage)", "tstore": "(storage)"}
_YUL_LOADS = {"mload": "(memory)", "keccak256": "(memory)", "sload": "(storage)", "tload": "(storage)"}
_YUL_LOADS |= dict.fromkeys(("call", "staticcall", "delegatecall"), "(memory)")


@dataclass
class Mentions:
    reads: set[Path] = field(default_factory=set)
    sets: set[Path] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    call_nodes: list[n.Call] = field(default_factory=list)


def overlap(some: Collection[Path], others: Collection[Path]) -> bool:
    """A struct overlaps its members, but they do not overlap each other."""
    return any(one[: len(other)] == other[: len(one)] for one in some for other in others)


class Values:
    """Answers `overlap` without a scan, since a long function can derive thousands of values from one."""

    def __init__(self, *groups: Iterable[Path]) -> None:
        self.paths: set[Path] = set()
        self._prefixes: set[Path] = set()
        for paths in groups:
            self.add(paths)

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self.paths.add(path)
            self._prefixes.update(_prefixes(path))

    def overlap(self, paths: Iterable[Path]) -> bool:
        return any(path in self._prefixes or not self.paths.isdisjoint(_prefixes(path)) for path in paths)


def _prefixes(path: Path) -> list[Path]:
    return [path[:length] for length in range(1, len(path) + 1)]


def mentions(expressions: Iterable[n.Expression | None]) -> Mentions:
    found = Mentions()
    pending = [(expression, found.reads) for expression in expressions]
    while pending:
        node, into = pending.pop()
        inner: list[n.Expression | None] = []
        match node:
            case n.Identifier() | n.Member() | n.Index():
                path, inner = _path(node)
                if path and path not in _NO_VALUES:
                    into.add(CALLER if path == ("tx", "origin") else path)
            case n.Tuple() | n.ArrayLiteral():
                pending += [(item, into) for item in node.items]
            case n.Assignment():
                pending.append((node.target, found.sets))
                inner = [node.value] if node.operator == "=" else [node.value, node.target]
            case n.Unary():
                if node.operator in ("++", "--", "delete"):
                    pending.append((node.operand, found.sets))
                inner = [node.operand]
            case n.Call():
                found.call_nodes.append(node)
                inner = [*node.arguments, *node.options.values()]
                if isinstance(callee := node.callee, n.Identifier):
                    _note_call(found, callee.name, node.arguments)
                elif isinstance(callee, n.Member):
                    found.calls.add(callee.name)
                    pending.append((callee.base, found.sets if callee.name in _MUTATORS else found.reads))
                else:
                    inner.append(callee)
            case n.YulCall():
                _note_call(found, node.name, node.arguments)
                if node.name in _YUL_STORES:
                    found.sets.add((_YUL_STORES[node.name],))
                elif node.name in _YUL_LOADS:
                    found.reads.add((_YUL_LOADS[node.name],))
                inner = [*node.arguments]
            case n.Binary():
                inner = [node.left, node.right]
            case n.Conditional():
                inner = [node.condition, node.then, node.otherwise]
            case n.Slice():
                inner = [node.base, node.low, node.high]
        pending += [(each, found.reads) for each in inner]
    return found


def _note_call(found: Mentions, name: str, arguments: list[n.Expression]) -> None:
    """A call without arguments, such as `totalSupply()`, stands for a value too."""
    found.calls.add(name)
    if not arguments:
        found.reads.add(CALLER if name in _CALLER_CALLS else (f"{name}()",))


def _path(node: n.Expression) -> tuple[Path, list[n.Expression | None]]:
    """Also returns the expressions inside it."""
    members: list[str] = []
    inner: list[n.Expression | None] = []
    while isinstance(node, n.Member | n.Index):
        if isinstance(node, n.Member):
            members.append(node.name)
        else:
            inner.append(node.index)
        node = node.base
    return ((node.name, *reversed(members)), inner) if isinstance(node, n.Identifier) else ((), [*inner, node])
