"""A fault that a model claims, and the ids by which it cites statements."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from pydantic import BaseModel

from sentry.findings import Location
from sentry.review.context.statements import statements
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes


class Said(BaseModel):
    """A claim in the model's words."""

    cites: list[str]
    fault: str
    kind: str
    severity: Literal["high", "medium"]
    fix: str
    introduced: bool = True


class Cite(NamedTuple):
    function: Function
    number: int  # among its statements

    @property
    def node(self) -> nodes.Node:
        return statements(self.function)[self.number]

    @property
    def location(self) -> Location:
        """Of a statement that holds others, only its own part."""
        text, node, later = self.function.file.text, self.node, statements(self.function)[self.number + 1 :]
        end = node.header_end if isinstance(node, nodes.Function) else node.end
        if later and later[0].start < end:
            end = node.start + len(text.data[node.start : later[0].start].rstrip())
        return Location(self.function.file.path, *text.position(node.start), *text.position(end))


class Claim(NamedTuple):
    said: Said
    cites: tuple[Cite, ...]  # the faulty statement first
    owner: Function  # the first cited of those that were to be read


class Ids:
    """Of one call. A statement has an id only if it was sent."""

    def __init__(self) -> None:
        self._names: dict[Cite, str] = {}
        self._cites: dict[str, Cite] = {}

    def of(self, cite: Cite) -> str:
        name = self._names.setdefault(cite, f"S{len(self._names) + 1}")
        self._cites[name] = cite
        return name

    def marks(self, function: Function) -> dict[int, str]:
        return {node.start: self.of(Cite(function, at)) for at, node in enumerate(statements(function))}

    def cited(self, names: Iterable[str]) -> tuple[Cite, ...]:
        return tuple(dict.fromkeys(filter(None, (self._cites.get(name.strip().upper()) for name in names))))
