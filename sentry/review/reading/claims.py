"""A fault that a model claims, and the ids by which it cites statements."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from pydantic import BaseModel

from sentry.findings import Location
from sentry.review.context.statements import statements
from sentry.solidity.program.symbols import Function
from sentry.solidity.storage.code import without_comments
from sentry.solidity.syntax import nodes


class Said(BaseModel):
    """A claim in the model's words."""

    cites: list[str]
    fault: str
    kind: str
    severity: Literal["high", "medium"]
    fix: str
    replacement: str = ""  # for the first cited statement
    confidence: int = 0
    needs: list[str] = []  # as in `Contract.function`
    same_as: int = 0
    introduced: bool = True


class Cite(NamedTuple):
    function: Function
    number: int  # among its statements

    @property
    def node(self) -> nodes.Node:
        return statements(self.function)[self.number]

    @property
    def span(self) -> tuple[int, int]:
        """Of a statement that holds others, only its own part."""
        text, node, later = self.function.file.text, self.node, statements(self.function)[self.number + 1 :]
        end = node.header_end if isinstance(node, nodes.Function) else node.end
        if later and later[0].start < end:
            end = node.start + len(without_comments(text)[node.start : later[0].start].rstrip())
        return node.start, end

    @property
    def location(self) -> Location:
        file, (start, end) = self.function.file, self.span
        return Location(file.path, *file.text.position(start), *file.text.position(end))


class Claim(NamedTuple):
    said: Said
    cites: tuple[Cite, ...]  # the faulty statement first
    owner: Function  # the first cited of those that were to be read
    same_as: str = ""  # the fingerprint of a static finding with the same cause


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
