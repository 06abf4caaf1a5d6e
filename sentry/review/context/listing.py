"""Whole functions as text, each under its file and contract, after the declarations that they use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise

from sentry.flow.trace.answers import remembered
from sentry.review.budget import estimate_tokens
from sentry.review.context.declarations import declarations_for
from sentry.review.context.natspec import documenter, natspec_in
from sentry.review.excerpts import compact
from sentry.review.messages import one_line
from sentry.solidity.program.symbols import Contract, File, Function, Scope

_VERSIONS = re.compile(r"[\d.^~<>=| ]{1,40}")

# For a function, what to put before the statements at some offsets. Each starts a line.
Marks = Callable[[Function], Mapping[int, str]]


def unmarked(_: Function) -> Mapping[int, str]:
    return {}


@remembered
def code_of(function: Function) -> str:
    return _marked(function, {})


@remembered
def size_of(function: Function) -> int:
    return estimate_tokens(code_of(function))


class Listing:
    def __init__(self, functions: Iterable[Function], marks: Marks = unmarked, with_natspec: bool = False) -> None:
        self._marks, self._with_natspec = marks, with_natspec
        self.natspec: list[tuple[File, str]] = []  # all that the text holds
        members: dict[Scope, dict[tuple[int, str], Function | None]] = defaultdict(dict)
        for function in functions:
            members[function.scope][function.node.start, ""] = function
            for scope, start, code in declarations_for(function):
                members[scope][start, code] = None
        files: dict[File, list[str]] = defaultdict(list)
        for scope, own in members.items():
            files[scope.file] += self._scope(scope, own)
        self.text = "\n".join(line for file, lines in files.items() for line in (_title(file), *lines))

    def _scope(self, scope: Scope, members: Mapping[tuple[int, str], Function | None]) -> Iterator[str]:
        if isinstance(scope, Contract):
            if any(members.values()):
                yield from self._prose(scope.file, scope.node.start)
            bases = ", ".join(".".join(base.path) for base in scope.node.bases)
            yield f"{'abstract ' * scope.node.abstract}{scope.node.kind} {scope.name}{bases and f' is {bases}'} {{"
        if any(members.values()):
            yield from (compact(scope.file.text.data[each.start : each.end]) for each in scope.definitions.usings)
        for start, code in sorted(members):
            if function := members[start, code]:
                source = documenter(function)
                yield from self._prose(source.file, source.node.start)
                yield _marked(function, self._marks(function))
            else:
                yield from self._prose(scope.file, start)
                yield code
        if isinstance(scope, Contract):
            yield "}"

    def _prose(self, file: File, offset: int) -> Iterator[str]:
        if self._with_natspec and (text := natspec_in(file).get(offset)):
            self.natspec.append((file, text))
            yield f"/// {text}"


def _marked(function: Function, marks: Mapping[int, str]) -> str:
    data, node = function.file.text.data, function.node
    cuts = sorted({node.start, *marks, node.end})
    pieces = ((marks.get(start), compact(data[start:end])) for start, end in pairwise(cuts))
    return "\n".join(f"{mark} {code}" if mark else code for mark, code in pieces)


def _title(file: File) -> str:
    pragma = _VERSIONS.match(file.unit.version)
    return f"// {one_line(file.path.rpartition('/')[2])}{f', solidity {pragma[0].strip()}' if pragma else ''}"
