"""A slice as text. A line break is a token of its own, so only a function or a cited statement starts a line."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from sentry.review.excerpts import compact
from sentry.review.needs import Need
from sentry.review.outlines import CUT, WHOLE, Cuts, text_of
from sentry.review.parts import Body, Part
from sentry.review.slices import MOST_PARTS
from sentry.solidity import nodes as n

CUT_SHORT = "/* too long: checks may be missing */"

_LONGEST_PART = 1200  # characters
_WORD = re.compile(r"[\w$]+")
_USUAL_TYPE = re.compile(r"^(?:uint|address(?: payable)?) (?=[\w$]+$)")
_COPIED = re.compile(r" (?:memory|calldata)\b")

# The lines that candidates cite in each part. None stands for the function's header.
Marks = Mapping[Part | None, Collection[int]]


def listing(body: Body, kept: Mapping[Part, Cuts], marks: Marks, needs: Collection[Need]) -> str:
    shown = dict(islice(kept.items(), MOST_PARTS)) | {part: WHOLE for part in marks if part}
    writer = _Writer(body, shown, marks)
    writer.write(body.top)
    if len(kept) > MOST_PARTS or any(len(part.code) > _LONGEST_PART for part in shown):
        writer.words.append(CUT_SHORT)
    code = " ".join(writer.words).replace(" \n", "\n")
    header = _mark(marks.get(None, ())) + _header(body, code, needs)
    return f"{header} {{ {code} }}".replace(" \n", "\n").replace("{  }", "{}").lstrip()


def line_listing(lines: Sequence[str], span: range, cited: Collection[int]) -> str:
    """For code that has no sound tree: all of it, or the lines nearest to those cited."""
    numbers = [number for number in span if 0 < number <= len(lines) and lines[number - 1]]
    nearest = sorted(numbers, key=lambda number: min((abs(number - line) for line in cited), default=0))
    kept = {*numbers[:1], *nearest[:MOST_PARTS], *cited}
    words: list[str] = []
    for number in numbers:
        if number in kept:
            words.append(_mark([number] if number in cited else []) + lines[number - 1])
        elif words[-1:] != [CUT]:
            words.append(CUT)
    return " ".join(words if kept.issuperset(numbers) else [*words, CUT_SHORT]).replace(" \n", "\n").lstrip()


class _Writer:
    def __init__(self, body: Body, shown: Mapping[Part, Cuts], marks: Marks) -> None:
        self.body, self.shown, self.marks = body, shown, marks
        self.words: list[str] = []

    def write(self, parts: Sequence[Part]) -> None:
        for part in parts:
            if part not in self.shown:
                self._skip(part)
            elif part.branches:
                self._compound(part)
            else:
                code = text_of(self.body, part, self.shown[part])
                self.words.append(_mark(self.marks.get(part, ())) + _limited(code))

    def _skip(self, part: Part) -> None:
        if part.role != "event" and self.words[-1:] != [CUT]:
            self.words.append(CUT)
        # Only a slice that was cut short keeps a part without those around it.
        for branch in part.branches:
            self.write(branch.parts)

    def _compound(self, part: Part) -> None:
        mark = _mark(self.marks.get(part, ()))
        for at, (opening, parts) in enumerate(part.branches):
            if at and isinstance(part.node, n.If) and not any(inner in self.shown for inner in parts):
                self.words += ["else", CUT]
                self.write(parts)
                continue
            chained = opening == "else" and len(parts) == 1 and isinstance(parts[0].node, n.If)
            self.words.append(mark + _limited(opening if chained else f"{opening} {{".lstrip()))
            self.write(parts)
            self.words += [] if chained else ["}"]
            mark = ""
        self.words += [_limited(part.closing)] if part.closing else []


def _header(body: Body, code: str, needs: Collection[Need]) -> str:
    node, data = body.function.node, body.function.file.text.data
    modifiers = [_limited(_invocation(each, data)) for each in node.modifiers]
    used = set(_WORD.findall(" ".join((code, *modifiers))))
    all_parameters, all_types = any(need.parameters for need in needs), any(need.types for need in needs)

    def listed(variables: Sequence[n.Variable], everything: bool) -> str:
        words: list[str] = []
        for each in variables:
            if everything or each.name in used:
                declared = _COPIED.sub("", compact(data[each.start : each.end]))
                words.append(declared if all_types else _USUAL_TYPE.sub("", declared))
            elif words[-1:] != [CUT]:
                words.append(CUT)
        if node.visibility == "external" and CUT in words:  # no call is shown, so positions do not matter
            words = [*(word for word in words if word != CUT), CUT]
        return f"({', '.join(words)})"

    name = f"modifier {node.name}" if node.kind == "modifier" else node.name
    visibility = node.visibility if node.kind not in ("modifier", "constructor") else ""
    mutability = node.mutability if node.visibility in ("public", "external") else ""
    named_result = any(each.name in used for each in node.returns)
    results = f"returns {listed(node.returns, False)}" if named_result else ""
    words = (name + listed(node.parameters, all_parameters), visibility, mutability, *modifiers, results)
    return " ".join(filter(None, words))


def _invocation(node: n.Invocation, data: bytes) -> str:
    return compact(data[node.start : node.end]).removesuffix("()")


def _mark(lines: Collection[int]) -> str:
    return f"\n{' '.join(f'L{line}' for line in sorted(lines))}: " if lines else ""


def _limited(code: str) -> str:
    return code if len(code) <= _LONGEST_PART else code[:_LONGEST_PART] + CUT
