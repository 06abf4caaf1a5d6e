"""Code that was copied and renamed, with one name left as it was."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from sentry.facts.source.function import Source, code_of, covers, statements_of
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.lookup import grouped
from sentry.solidity.program.symbols import Function, Scope
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import children
from sentry.support.lazy import pattern
from sentry.support.records import Record

_NAME = pattern(rb"[A-Za-z_$][\w$]*")
_PIECE = pattern(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SPELLING = bytes(byte for byte in range(256) if chr(byte).isalnum() or chr(byte).isspace() or chr(byte) in "_$")
_UNITS = b"wei gwei szabo finney ether seconds minutes hours days weeks".split()  # of literals, and no names
_NEAR = 4  # a copy stands at most this many statements from its original
_MOST_TWINS = 6
_FEWEST_MARKS = 4  # of punctuation; shorter statements look alike by chance
_FEWEST_RENAMED = 2


class Leftover(Record):
    node: nodes.Node
    name: str
    wanted: str  # what the copy's other names suggest
    original: Source
    counterpart: nodes.Node


def leftovers(source: Source) -> Iterator[Leftover]:
    for first, second in _alike_statements(source):
        yield from _left_in(source, first, source, second)
        yield from _left_in(source, second, source, first)
    for twin in map(source.other, _alike_functions(source)):
        if twin.function.node.body and source.function.node.body:
            yield from _left_in(twin, twin.function.node.body, source, source.function.node.body)


def _shape(code: bytes) -> bytes:
    return code.translate(None, _SPELLING)


def _alike_statements(source: Source) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    for block in source.all(nodes.Block):
        statements = block.statements
        shapes = [_shape(source.code_of(each)) for each in statements] if len(statements) > 1 else []
        for at, shape in enumerate(shapes if len(set(shapes)) < len(shapes) else ()):
            for earlier in range(max(0, at - _NEAR), at) if len(shape) >= _FEWEST_MARKS else ():
                if shapes[earlier] == shape:
                    yield statements[earlier], statements[at]
    for branch in source.all(nodes.If):
        first, other = branch.then, branch.otherwise
        if isinstance(other, nodes.If):
            first, other = _without_else(branch), _without_else(other)
        if other and _same_shape(source, first, other):
            yield first, other


def _without_else(branch: nodes.If) -> nodes.If:
    return nodes.If(branch.start, branch.then.end, branch.condition, branch.then, None)


def _same_shape(source: Source, first: nodes.Node, second: nodes.Node) -> bool:
    shape = _shape(source.code_of(first))
    return len(shape) >= _FEWEST_MARKS and shape == _shape(source.code_of(second))


def _alike_functions(source: Source) -> Iterator[Function]:
    function = source.function
    for stem in _stems(function) if len(statements_of(source.function.node.body)) > 1 else ():
        namesakes = _functions_by_stem(function.scope)[stem]
        for other in namesakes if len(namesakes) <= _MOST_TWINS else ():
            source.deployment.note_read(other)
            if other.name != function.name and _shape_of(other) == _shape_of(function):
                yield other


@remembered
def _shape_of(function: Function) -> bytes:
    return _shape(code_of(function))


@remembered
def _stems(function: Function) -> list[object]:
    """Two functions share one if their names differ in one word, and they have as many parameters."""
    words = _pieces(function.name.encode())
    return [(len(function.node.parameters), words[:at], words[at + 1 :]) for at in range(len(words)) if len(words) > 1]


@remembered
def _functions_by_stem(scope: Scope) -> dict[object, list[Function]]:
    return grouped((stem, function) for function in scope.functions if function.has_body for stem in _stems(function))


@lru_cache(maxsize=4096)
def _pieces(name: bytes) -> tuple[bytes, ...]:
    return tuple(piece.lower() for piece in _PIECE.findall(name))


def _renaming(old: bytes, new: bytes) -> tuple[bytes, bytes] | None:
    """The one word in which two names differ."""
    if len(_pieces(old)) != len(_pieces(new)):
        return None
    changed = [(a, b) for a, b in zip(_pieces(old), _pieces(new), strict=True) if a != b]
    return changed[0] if len(changed) == 1 else None


def _left_in(original: Source, first: nodes.Node, copy: Source, second: nodes.Node) -> Iterator[Leftover]:
    old, new = _NAME.findall(original.code_of(first)), _NAME.findall(copy.code_of(second))
    if len(old) != len(new):
        return
    pairs = list(zip(old, new, strict=True))
    renamings = (_renaming(a, b) for a, b in pairs if a != b)
    if not (words := next(renamings, None)) or any(other != words for other in renamings):
        return
    if words[0] in _UNITS:
        return
    if sum(a != b and not a.isupper() for a, b in pairs) < _FEWEST_RENAMED:
        return  # a constant that selects a case is no renaming
    if any(words[1] in _pieces(name) for name in old):
        return  # the original speaks of both sides
    if any(a != b and words[0] in _pieces(b) for a, b in pairs):
        return  # the word has a second meaning, which the copy keeps
    left = [at for at, (a, b) in enumerate(pairs) if a == b and words[0] in _pieces(a)]
    if len(left) != 1:
        return
    name = old[left[0]]
    if old[left[0] - 1] == name:
        return  # the original pairs a value with itself, and the copy has two to pair
    if words[0] in (b"to", b"from") and words[0] in _pieces(name)[1:-1]:
        return  # it names a conversion, as in daysToDate
    here, there = _use(copy, second, left[0]), _use(original, first, left[0])
    only_reports = any(covers(each, here) for each in (*copy.all(nodes.Revert), *copy.all(nodes.Emit)))
    if not only_reports and (wanted := _counterpart(copy, name, words)):
        yield Leftover(here, name.decode(), wanted.decode(), original, there)


def _counterpart(source: Source, name: bytes, words: tuple[bytes, bytes]) -> bytes | None:
    """The name that the renaming would give, if the function or its contract has it."""
    return _known_names(source).get(tuple(words[1] if piece == words[0] else piece for piece in _pieces(name)))


@remembered
def _known_names(source: Source) -> dict[tuple[bytes, ...], bytes]:
    known = [*(each.encode() for each in source.function.scope.declared), *_NAME.findall(source.code)]
    return {_pieces(name): name for name in known if name.decode() != source.function.name}


def _use(source: Source, whole: nodes.Node, position: int) -> nodes.Node:
    found = list(_NAME.finditer(source.code_of(whole)))[position]
    return nodes.Node(whole.start + found.start(), whole.start + found.end())


def repeated_arms(source: Source) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    """Two alternatives that are written alike: the arms of a branch, the sides of `&&`, or two tests of one chain."""
    if not source.has(nodes.Conditional, nodes.If, nodes.Binary):
        return
    pairs: list[Sequence[nodes.Node | None]] = [(each.then, each.otherwise) for each in source.all(nodes.Conditional)]
    for branch in source.all(nodes.If):
        if isinstance(branch.otherwise, nodes.If):
            pairs.append((branch.condition, branch.otherwise.condition))
        elif children(branch.then) and not isinstance(source.parents[branch], nodes.If):  # a chain may spell cases out
            pairs.append((branch.then, branch.otherwise))
    for binary in source.all(nodes.Binary):
        if binary.operator in ("&&", "||"):
            chained = isinstance(binary.left, nodes.Binary) and binary.left.operator == binary.operator
            pairs.append((children(binary.left)[1] if chained else binary.left, binary.right))
    for first, second in pairs:
        if first and second and source.are_alike(first, second):
            yield first, second
