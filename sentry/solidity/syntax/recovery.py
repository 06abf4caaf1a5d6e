"""Files with syntax errors.

tree-sitter can lose a whole contract to one stray brace. So such a file is cut into declarations by its tokens, and
each is parsed alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

from tree_sitter import Node

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.declarations import add_function, add_member, add_to_unit, read_contract_header
from sentry.solidity.syntax.grammar import concrete_tree, first_error
from sentry.solidity.syntax.statements import Statements, unparsed
from sentry.solidity.syntax.tokens import MalformedError, Tokens, is_name

_CONTRACT_WORDS = ("contract", "library", "interface")
_FUNCTION_WORDS = ("function", "modifier", "constructor", "fallback", "receive")
_VISIBILITIES = ("external", "public", "internal", "private")
# A closing brace before one of these is inside an import, a using directive or a call.
_CONTINUATIONS = ("from", "for", "(", ")", ";")
_LOOKAHEAD = 4


def recover(data: bytes, reader: Statements, unit: n.SourceUnit) -> None:
    _Recovery(data, reader, unit).run()


class _Recovery:
    def __init__(self, data: bytes, reader: Statements, unit: n.SourceUnit) -> None:
        self.reader, self.unit = reader, unit
        self.data = data + b"}"  # closes the contract around each member
        self.closer = (len(data), len(data) + 1)
        tokens = Tokens(reader.source)
        tokens.load(0, len(data))
        self.count = tokens.words.index("")
        self.words = tokens.words + [""] * _LOOKAHEAD
        self.starts, self.ends = tokens.starts, tokens.ends

    def run(self) -> None:
        starts = [at for at in range(self.count) if self._starts_contract(at)]
        self._top_level(0, starts[0] if starts else self.count)
        for first, limit in pairwise([*starts, self.count]):
            self._top_level(self._contract(first, limit), limit)

    def _span(self, first: int, limit: int) -> tuple[int, int]:
        return self.starts[first], self.ends[limit]

    def _starts_contract(self, at: int) -> bool:
        words = self.words
        if words[at] == "abstract":
            at += 1
        elif words[at - 1] == "abstract":
            return False
        return words[at] in _CONTRACT_WORDS and is_name(words[at + 1]) and words[at + 2] not in (";", ",", ")", "=")

    def _starts_function(self, at: int, in_assembly: bool) -> bool:
        word, second, third = self.words[at : at + 3]
        if word == "function" and in_assembly:
            return any(each in _VISIBILITIES for each in self._header(at))
        if word in ("function", "modifier"):
            return is_name(second) and third in ("(", "{")
        if word in ("fallback", "receive"):
            return (second, third, self.words[at + 3]) == ("(", ")", "external") and self.words[at - 1] != "function"
        return word == "constructor" and second == "(" and self.words[at - 1] != "function"

    def _header(self, at: int) -> Iterator[str]:
        for index in range(at + 1, self.count):
            if self.words[index] in ("{", "}", ";", "function"):
                return
            yield self.words[index]

    def _declaration_limit(self, first: int, limit: int) -> int:
        """Just past the declaration that starts at `first`."""
        depth, assembly_depth = 0, None
        for at in range(first, limit):
            word = self.words[at]
            if word in _FUNCTION_WORDS and at > first and self._starts_function(at, assembly_depth is not None):
                return at
            if word == "assembly":
                assembly_depth = depth
            elif word == "{":
                depth += 1
            elif word == "}":
                if depth == 0:
                    return max(at, first + 1)
                depth -= 1
                if depth == assembly_depth:
                    assembly_depth = None
                if depth == 0 and self.words[at + 1] not in _CONTINUATIONS:
                    return at + 1
            elif word == ";" and depth == 0:
                return at + 1
        return limit

    def _top_level(self, at: int, limit: int) -> None:
        while at < limit:
            after = self._declaration_limit(at, limit)
            root = concrete_tree(self.data, [self._span(at, after)])
            if root.has_error:
                self.unit.syntax_errors.append(first_error(root))
            for node in root.named_children:
                add_to_unit(self.reader, self.unit, node)
            at = after

    def _contract(self, first: int, limit: int) -> int:
        """Returns the index just past the contract."""
        words, errors = self.words, self.unit.syntax_errors
        opener = next((at for at in range(first, limit) if words[at] == "{" and words[at - 1] != "("), None)
        if opener is None:
            errors.append(self._span(first, limit)[0])
            return limit
        start, header_end = self._span(first, opener)
        if (root := concrete_tree(self.data, [self._span(first, opener + 1), self.closer])).has_error:
            errors.append(min(first_error(root), header_end))
        try:
            contract = read_contract_header(self.reader, start, header_end, self._span(first, limit)[1])
        except MalformedError:
            return limit
        self.unit.contracts.append(contract)
        opening = [self._span(first, first + 2 + contract.abstract), self._span(opener, opener + 1)]
        spare_closers = words[opener:limit].count("}") - words[opener:limit].count("{")
        errors_before, at = len(errors), opener + 1
        while at < limit:
            if words[at] != "}":
                after = self._declaration_limit(at, limit)
                self._member(contract, opening, at, after)
            elif spare_closers > 0:
                spare_closers -= 1
                after = at + 1
                errors.append(self._span(at, after)[0])
            else:
                contract.end = self._span(at, at + 1)[1]
                return at + 1
            at = after
        if len(errors) == errors_before:
            errors.append(contract.end)
        return limit

    def _member(self, contract: n.Contract, opening: list[tuple[int, int]], first: int, limit: int) -> None:
        start, end = self._span(first, limit)
        root = concrete_tree(self.data, [*opening, (start, end), self.closer])
        members = [member for member in _members(root) if start <= member.start_byte < member.end_byte <= end]
        if root.has_error:
            self.unit.syntax_errors.append(min(max(first_error(root), start), end))
        if root.has_error and self.words[first] in _FUNCTION_WORDS and "{" in self.words[first:limit]:
            self._faulty_function(contract, members, first, limit)
        else:
            for member in members:
                add_member(self.reader, contract, member)

    def _faulty_function(self, contract: n.Contract, members: list[Node], first: int, limit: int) -> None:
        start, end = self._span(first, limit)
        body_start = self.starts[self.words.index("{", first)]
        body = members[0].child_by_field_name("body") if members else None
        if body is not None and (body.start_byte, body.end_byte) == (body_start, end):
            convert = partial(self.reader.body, body_start, end)
        else:
            convert = partial(n.Block, body_start, end, [unparsed(body_start, end)], False)
        with suppress(MalformedError):
            add_function(self.reader, contract, start, body_start, end, convert)


def _members(root: Node) -> list[Node]:
    contract = root.named_child(0) if root.named_child_count else None
    body = contract.child_by_field_name("body") if contract else None
    return [member for member in body.named_children if member.type != "comment"] if body else []
