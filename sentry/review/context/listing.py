"""Whole functions as text, each under its file and contract, after the declarations that they use."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from sentry.review.context.declarations import Declaration, declarations_for
from sentry.review.context.diff import Diff
from sentry.review.context.prose import abridged, documenters, prose_in
from sentry.review.context.rows import code_of, rows_of, size_of
from sentry.review.excerpts import compact
from sentry.review.messages import one_line
from sentry.solidity.program.symbols import Contract, File, Function, Scope

_VERSIONS = re.compile(r"[\d.^~<>=| ]{1,40}")
_INHERITS = re.compile(r"@inheritdoc \w+ ?")
_IN_FULL, _IN_SHORT = 1_500, 160  # characters of prose
_ROOM_FOR_REMOVED = 1_500  # estimated tokens, in each contract

# For a function, what to put before the statements at some offsets. Each starts a line.
Marks = Callable[[Function], Mapping[int, str]]


def unmarked(_: Function) -> Mapping[int, str]:
    return {}


class Listing:
    def __init__(
        self,
        functions: Iterable[Function],
        marks: Marks = unmarked,
        studied: Collection[Function] = (),
        diff: Diff | None = None,
        outlined: bool = False,
    ) -> None:
        """Without functions that are `studied`, it holds no prose. With a `diff`, rows start with + and -."""
        self._marks, self._studied, self._diff, self._outlined = marks, studied, diff, outlined
        self._homes = {function.scope for function in studied}
        self._used = {each for function in studied for each in declarations_for(function)}
        self.prose: list[tuple[File, str]] = []  # all that the text draws on
        members: dict[Scope, dict[int, Function | Declaration]] = defaultdict(dict)
        for function in functions:
            members[function.scope][function.node.start] = function
            for each in declarations_for(function):
                members[each.scope][each.start] = each
        files: dict[File, list[str]] = defaultdict(list)
        for scope, own in members.items():
            files[scope.file] += self._scope(scope, [own[start] for start in sorted(own)])
        self.text = "\n".join(line for file, lines in files.items() for line in (_title(file), *lines))

    def _scope(self, scope: Scope, members: list[Function | Declaration]) -> Iterator[str]:
        old = self._diff.scope(scope) if self._diff else scope
        if isinstance(scope, Contract):
            yield from self._prose(scope.file, scope.node.start, _IN_FULL // 2) if scope in self._homes else ()
            if isinstance(old, Contract) and _header(old) != _header(scope):
                yield f"- {_header(old)}"
            yield f"{'' if isinstance(old, Contract) and _header(old) == _header(scope) else '+ '}{_header(scope)}"
        if scope in self._homes or (not self._studied and any(isinstance(each, Function) for each in members)):
            yield from (compact(scope.file.text.data[each.start : each.end]) for each in scope.definitions.usings)
        for member in members:
            yield from self._function(member) if isinstance(member, Function) else self._declaration(member)
        if scope in self._homes:
            yield from self._removed(scope)
            if self._outlined and (rest := dict.fromkeys(f.name for f in scope.functions if f not in members)):
                yield f"// not shown: {' '.join(rest)}"
        if isinstance(scope, Contract):
            yield "}"

    def _declaration(self, declaration: Declaration) -> Iterator[str]:
        rows = self._diff.declaration(declaration) if self._diff else [("", " ".join(declaration.parts))]
        if declaration in self._used:
            yield from self._prose(declaration.scope.file, declaration.start, 2 * _IN_SHORT)
        yield "".join(f"\n{sign} {code}\n" if sign else f"{code} " for sign, code in rows).replace("\n\n", "\n").strip()

    def _function(self, function: Function) -> Iterator[str]:
        diff, is_studied = self._diff, function in self._studied
        for source in documenters(function) if self._studied else ():
            yield from self._prose(source.file, source.node.start, _IN_FULL if is_studied else _IN_SHORT)
        is_new = diff is not None and diff.earlier(function) is None
        marks, line, was_signed = self._marks(function), "", False
        remarks = [at for at in prose_in(function.file) if function.node.start < at < function.node.end]
        for sign, (span, code) in diff.rows(function) if diff else (("", row) for row in rows_of(function)):
            mark = marks.get(span.start, "") if span and sign != "-" else ""
            own = [at for at in remarks if at in span] if sign == "+" and is_studied else []
            shown = "" if is_new and line else sign  # one sign stands for a whole new function
            if line and (mark or shown or own or (was_signed and not is_new)):
                yield line
                line = ""
            for at in own:
                yield from self._prose(function.file, at, 3 * _IN_SHORT)
            line, was_signed = " ".join(filter(None, (line, shown, mark, code))), bool(shown)
        yield line

    def _removed(self, scope: Scope) -> Iterator[str]:
        room = _ROOM_FOR_REMOVED
        for function in self._diff.removed(scope) if self._diff else ():
            room -= size_of(function)
            yield f"- {code_of(function)}" if room >= 0 else f"- {rows_of(function)[0].code} ... }}"

    def _prose(self, file: File, offset: int, most: int) -> Iterator[str]:
        text = prose_in(file).get(offset, "") if self._studied else ""
        words = _INHERITS.sub("", text)
        if words := words.partition("@param")[0].strip() if most == _IN_SHORT else words:
            self.prose.append((file, text))
            yield f"// {abridged(words, most)}"


def _header(contract: Contract) -> str:
    node, bases = contract.node, ", ".join(".".join(base.path) for base in contract.node.bases)
    return f"{'abstract ' * node.abstract}{node.kind} {contract.name}{bases and f' is {bases}'} {{"


def _title(file: File) -> str:
    pragma = _VERSIONS.match(file.unit.version)
    return f"// {one_line(file.path.rpartition('/')[2])}{f', solidity {pragma[0].strip()}' if pragma else ''}"
