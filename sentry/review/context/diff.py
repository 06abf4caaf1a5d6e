"""What a change did to each function and declaration, statement by statement. Renames and layout are no change."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Literal

from sentry.changes.versions import Versions
from sentry.review.context.declarations import Declaration, declarations_in
from sentry.review.context.rows import Row, code_of, rows_of
from sentry.solidity.program.symbols import Contract, Function, Scope, Variable
from sentry.solidity.syntax.code import names_in, tokens_of

Sign = Literal["", "+", "-"]
_DECLARED = re.compile(r"[\w\]] ([\w$]+)(?=[,);]| :?= )")  # a name straight after a type


class Diff:
    def __init__(self, versions: Versions) -> None:
        self.versions, self._scopes = versions, {new: old for old, new in versions.scopes}
        self.earlier, self.rows, self._declared = cache(self._earlier), cache(self._rows), cache(self._declarations)

    def scope(self, scope: Scope) -> Scope | None:
        """As it was. None if it is new."""
        return self._scopes.get(scope) if scope.file.path in self.versions.changed else scope

    def is_edited(self, function: Function) -> bool:
        """The rows leave out the words of a string, so this reads tokens."""
        if (old := self.earlier(function)) is None:
            return True
        was, now = (" ".join(tokens_of(each.file.text, each.node)) for each in (old, function))
        return old is not function and self.versions.spelled(was) != self.versions.spelled(now)

    def removed(self, scope: Scope) -> list[Function]:
        old, kept = self.scope(scope), set(map(self.earlier, scope.functions))
        return [each for each in old.functions if each not in kept] if old else []

    def new_variables(self, contract: Contract) -> list[Variable]:
        """In storage, inherited ones too."""
        spelled, old = self.versions.spelled, self.versions.earlier(contract)
        known = {spelled(each.name) for base in (old.order if old else ()) for each in base.variables}
        stored = (each for base in contract.order if not base.file.is_dependency for each in base.variables)
        return [each for each in stored if not each.node.mutability and spelled(each.name) not in known]

    def declaration(self, now: Declaration) -> list[tuple[Sign, str]]:
        """A struct or an enum that has changed comes member by member."""
        if (old := self.scope(now.scope)) is now.scope:
            return [("", " ".join(now.parts))]
        was = self._declared(old).get(self.versions.spelled(now.name), ()) if old else ()
        rows = [
            (sign, row.code)
            for sign, row in self._compared(*([Row(range(0), p) for p in each] for each in (was, now.parts)))
        ]
        return rows if len(signs := {sign for sign, _ in rows}) > 1 else [(signs.pop(), " ".join(now.parts))]

    def flowing(self, function: Function) -> set[str]:
        """The names in what was edited, and in the statements that share a local variable with that."""
        rows = [(sign, names_in(row.code)) for sign, row in self.rows(function)]
        edited = {name for sign, names in rows if sign for name in names}
        variables = edited.intersection(_DECLARED.findall(code_of(function)))
        return edited.union(*(names for _, names in rows[1:] if names & variables))

    def _declarations(self, scope: Scope) -> dict[str, tuple[str, ...]]:
        return {self.versions.spelled(each.name): each.parts for each in declarations_in(scope)}

    def _earlier(self, function: Function) -> Function | None:
        """With the same signature or else, if no other function has taken it, with the same name."""
        spelled, old = self.versions.spelled, self.scope(function.scope)
        if old is function.scope:
            return function
        namesakes = [each for each in (old.functions if old else ()) if spelled(each.name) == spelled(function.name)]
        taken = {spelled(each.signature) for each in function.scope.functions if each.name == function.name}
        same = (each for each in namesakes if spelled(each.signature) == spelled(function.signature))
        return next(same, None) or next((each for each in namesakes if spelled(each.signature) not in taken), None)

    def _rows(self, function: Function) -> list[tuple[Sign, Row]]:
        old = self.earlier(function)
        return list(self._compared(rows_of(old) if old else [], rows_of(function)))

    def _compared(self, was: Sequence[Row], now: Sequence[Row]) -> Iterator[tuple[Sign, Row]]:
        old, new = ([self.versions.spelled(row.code) for row in rows] for rows in (was, now))
        for tag, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            yield from (("-", row) for row in was[start:end] if tag != "equal")
            yield from (("" if tag == "equal" else "+", row) for row in now[first:last])
