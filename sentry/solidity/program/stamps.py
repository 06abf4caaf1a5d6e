"""Digests of a file and of its parts, by which one version of a project is recognised in another."""

import re
from hashlib import blake2b
from typing import NamedTuple

from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import File, Function
from sentry.support.lazy import remembered
from sentry.support.sources import UnreadableError
from sentry.support.text import COMMENT_OR_STRING


class Stamp(NamedTuple):
    content: int
    links: tuple[tuple[str, str | None], ...]  # where each import leads
    declarations: int | None = None  # None if it was not parsed, or if no edit to it is harmless
    functions: frozenset[int] = frozenset()


def digest(*parts: bytes) -> int:
    return int.from_bytes(blake2b(b"\0".join(parts), digest_size=12).digest())


def content_digest(program: Program, path: str) -> int:
    try:
        scanned = program.index.content(path)
        return digest(path.encode(errors="replace"), program.resolver.read(path) if scanned is None else scanned)
    except UnreadableError:
        return 0


@remembered
def function_digest(function: Function) -> int:
    """0 for one that stands for other code, such as a variable's initial value or a part of an assembly block."""
    file, node = function.file, function.node
    if (position := file.positions.get(function)) is None:
        return 0
    return digest(f"{file.path} {position}".encode(errors="replace"), file.text.data[node.start : node.end])


def stamp_of(program: Program, path: str, file: File | None) -> Stamp:
    """`file` is given if it has been parsed."""
    specs = [each.path for each in file.unit.imports] if file else []
    specs += program.index.outline(path).imports if path in program.own_files else []
    links = tuple((spec, program.resolver.resolve(path, spec)) for spec in dict.fromkeys(specs))
    if file is None:
        return Stamp(content_digest(program, path), links)
    functions = frozenset(map(function_digest, file.all_functions))
    return Stamp(content_digest(program, path), links, declarations_digest(file), functions)


@remembered
def declarations_digest(file: File) -> int | None:
    """Of all that the analysis can learn of a file without reading a function. Comments and layout do not count."""
    if file.is_dependency or file.unit.syntax_errors:
        return None
    data, pieces, position = file.text.data, [], 0
    for start, end in sorted((each.node.body_start, each.node.end) for each in file.all_functions):
        pieces.append(data[position:start])
        position = end
    words = COMMENT_OR_STRING.sub(_unless_comment, b"{}".join([*pieces, data[position:]])).split()
    outline = file.program.index.outline(file.path)
    scanned = outline.kinds, sorted(outline.bases), outline.imports, sorted(outline.created), outline.has_proxies
    of_text = file.version, file.uses_solmate, file.may_delegate, sorted(file.value_types)
    narrows_pragma = b"unchecked" in data and file.has_open_pragma
    of_functions = [(each.has_body, each.is_formula, each.belies_name) for each in file.all_functions]
    return digest(repr((scanned, of_text, narrows_pragma, of_functions)).encode(), *words)


def _unless_comment(found: re.Match[bytes]) -> bytes:
    """A string's spaces count, so they are kept from being split. So does an annotation."""
    return b" " if found[0].startswith(b"/") and b"@custom:" not in found[0] else b'"%s"' % found[0].hex().encode()


def edited_bodies(old: File | None, new: File | None) -> list[Function] | None:
    """The functions of `new` whose text differs. None if more has changed than bodies, comments and layout."""
    if not (old and new and declarations_digest(old)) or declarations_digest(old) != declarations_digest(new):
        return None
    pairs = zip(old.all_functions, new.all_functions, strict=True)
    return [now for was, now in pairs if function_digest(was) != function_digest(now)]
