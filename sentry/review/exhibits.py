"""The code that goes with some candidates: each function once, cut to what any of them needs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from sentry.findings import Finding, Location
from sentry.program.imports import KNOWN_PREFIX
from sentry.program.symbols import Function
from sentry.review.candidates import cited_steps
from sentry.review.excerpts import Excerpts
from sentry.review.listing import line_listing, listing, parameters_shown
from sentry.review.messages import one_line
from sentry.review.needs import EVERYTHING, Need, need_of
from sentry.review.outlines import Cuts, Wanted
from sentry.review.mentions import overlap
from sentry.review.call_graph import CallGraph
from sentry.review.parts import Body, Part
from sentry.review.slices import slice_of

_MOST_RELATED = 6
_LINES_OUTSIDE_FUNCTIONS = 4
_VERSIONS = re.compile(r"[\d.^~<>=| ]{1,40}")


@dataclass
class _Exhibit:
    kept: dict[Part, Cuts] = field(default_factory=dict)
    marks: dict[Part | None, set[int]] = field(default_factory=lambda: defaultdict(set))
    all_parameters: bool = False

    def add(self, kept: dict[Part, Cuts], places: dict[Location, Part | None], all_parameters: bool) -> None:
        self.kept |= {part: cuts & self.kept.get(part, cuts) for part, cuts in kept.items()}
        self.all_parameters |= all_parameters
        for location, part in places.items():
            self.marks[part].add(location.line)


class Exhibits:
    def __init__(self, excerpts: Excerpts) -> None:
        self.excerpts, self.program = excerpts, excerpts.program
        self._body = cache(Body)

    def code(self, home: str, findings: Sequence[Finding]) -> str:
        exhibits: dict[Function, _Exhibit] = defaultdict(_Exhibit)
        loose: dict[Location, None] = {}
        for finding in findings:
            loose |= dict.fromkeys(self._gather(finding, exhibits))
        files: dict[str, list[tuple[int, str]]] = defaultdict(list, {home: []})
        for function, exhibit in exhibits.items():
            line = function.file.text.position(function.node.start)[0]
            files[function.file.path].append((line, self._listing(function, exhibit)))
        for path, line, _, last, _ in loose:
            span = range(line, min(last + 1, line + _LINES_OUTSIDE_FUNCTIONS))
            files[path].append((line, line_listing(self.excerpts.lines(path), span, [line])))
        versions = any(need_of(finding.rule).version for finding in findings)
        return "\n".join(
            text
            for path, found in files.items()
            for text in (self._title(path, versions and path == home), *(code for _, code in sorted(set(found))))
        )

    def _gather(self, finding: Finding, exhibits: dict[Function, _Exhibit]) -> list[Location]:
        """Returns the cited places that lie outside any function."""
        need, loose = need_of(finding.rule), []
        cited: dict[Function, list[Location]] = defaultdict(list)
        for location, _ in cited_steps(finding):
            if function := self._function_at(location):
                cited[function].append(location)
            elif not location.path.startswith(KNOWN_PREFIX):
                loose.append(location)
        subjects = filter(None, (finding.subject, finding.entry, *finding.related[:_MOST_RELATED]))
        named = [function for subject in subjects if (function := self._function_at(subject.location))]
        graph = CallGraph([self._body(function) for function in dict.fromkeys((*cited, *named))])
        own = self._function_at(finding.subject.location)
        entry = finding.entry and self._function_at(finding.entry.location)
        callers, run = graph.leading_to(own) | {entry}, graph.run_by(own) | graph.run_by(entry)
        wanted: dict[Function, Wanted] = {}
        for function in graph.callees_first():
            body = self._body(function)
            places = {at: body.part_at(_offset(function, at)) for at in cited.get(function, ())}
            callees = {each.name: wanted[each] for each in graph.callees[function] if each in wanted}
            if function.node.kind == "modifier" and not (places or callees):
                if not _bears_on(body, need):
                    continue
                own_need = EVERYTHING
            else:
                own_need = need if function in callers else need.in_callee() if function in run else need.elsewhere()
            kept, operands = slice_of(body, list(dict.fromkeys(filter(None, places.values()))), callees, own_need)
            traced = [overlap([(each.name,)], operands) for each in function.node.parameters]
            shown = [True] * len(traced) if own_need.parameters else parameters_shown(body, kept)
            wanted[function] = Wanted(shown, traced)
            exhibits[function].add(kept, places, own_need.parameters)
        return loose

    def _listing(self, function: Function, exhibit: _Exhibit) -> str:
        file, node = function.file, function.node
        if any(node.start <= offset <= node.end for offset in file.unit.syntax_errors):
            span = range(file.text.position(node.start)[0], file.text.position(node.end)[0] + 1)
            return line_listing(self.excerpts.lines(file.path), span, set().union(*exhibit.marks.values()))
        return listing(self._body(function), exhibit.kept, exhibit.marks, exhibit.all_parameters)

    def _title(self, path: str, with_version: bool) -> str:
        file = self.program.file(path)
        pragma = _VERSIONS.match(file.unit.version) if file and with_version else None
        version = f", solidity {pragma[0].strip()}" if pragma else ""
        return f"// {one_line(path.rpartition('/')[2])}{version}"

    def _function_at(self, location: Location) -> Function | None:
        # A model of a library is not its code, and the reader knows the library.
        file = None if location.path.startswith(KNOWN_PREFIX) else self.program.file(location.path)
        for scope in (*file.contracts, file) if file else ():
            for function in scope.functions:
                position = function.file.text.position
                if not function.is_synthetic and (
                    position(function.node.start) <= (location.line, location.column) < position(function.node.end)
                ):
                    return function
        return None


def _bears_on(modifier: Body, need: Need) -> bool:
    """Where the caller is not in question, a modifier's name in the header says enough, unless it checks a value."""
    given = {(each.name,) for each in modifier.function.node.parameters}
    return need.modifiers or any(
        (need.words and re.search(need.words, part.code, re.I))
        or ((need.checks or need.bounds) and part.reads & given and part.calls & {"require"})
        for part in modifier.parts
    )


def _offset(function: Function, location: Location) -> int:
    text = function.file.text
    before = "\n".join((*text.lines[: location.line - 1], text.lines[location.line - 1][: location.column - 1]))
    return len(before.encode())
