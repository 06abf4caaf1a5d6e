"""The code that goes with some candidates: each function once, cut to what any of them needs."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from sentry.findings import Finding, Location
from sentry.program.imports import KNOWN_PREFIX
from sentry.program.symbols import File, Function
from sentry.review.call_graph import CallGraph
from sentry.review.candidates import cited_steps
from sentry.review.excerpts import Excerpts
from sentry.review.listing import line_listing, listing
from sentry.review.mentions import CALLER, Path, overlap
from sentry.review.messages import one_line
from sentry.review.needs import EVERYTHING, Need, need_of
from sentry.review.outlines import Cuts, Wanted
from sentry.review.parts import Body, Part, called_name
from sentry.review.slices import slice_of
from sentry.solidity import nodes as n

_MOST_RELATED = 6
_LINES_OUTSIDE_FUNCTIONS = 4
_VERSIONS = re.compile(r"[\d.^~<>=| ]{1,40}")


@dataclass
class _Exhibit:
    kept: dict[Part, Cuts] = field(default_factory=dict)
    marks: dict[Part | None, set[int]] = field(default_factory=lambda: defaultdict(set))
    needs: set[Need] = field(default_factory=set)

    def add(self, kept: dict[Part, Cuts], places: dict[Location, Part | None], need: Need) -> None:
        self.kept |= {part: cuts & self.kept.get(part, cuts) for part, cuts in kept.items()}
        self.needs.add(need)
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
        functions = list(dict.fromkeys((*cited, *named)))
        guards = self._guards(functions) if need.modifiers else []
        graph = CallGraph([self._body(function) for function in dict.fromkeys((*functions, *guards))])
        own = self._function_at(finding.subject.location)
        entry = finding.entry and self._function_at(finding.entry.location)
        callers, run = graph.leading_to(own) | {entry}, graph.run_by(own) | graph.run_by(entry)
        wanted: dict[Function, Wanted] = {}
        for function in graph.callees_first(entry):
            body = self._body(function)
            places = {at: body.part_at(_offset(function.file, at)) for at in cited.get(function, ())}
            # Names can form a cycle, and then nothing is known of the callee yet.
            callees = {
                each.name: wanted.get(each, [True] * len(each.node.parameters))
                for each in graph.callees[function]
                if each is not entry
            }
            if function in guards or (function.node.kind == "modifier" and not (places or callees)):
                if not _bears_on(body, need):
                    continue
                own_need = EVERYTHING
            else:
                own_need = need if function in callers else need.in_callee() if function in run else need.elsewhere()
            kept, operands = slice_of(body, list(dict.fromkeys(filter(None, places.values()))), callees, own_need)
            wanted[function] = [_is_wanted(each, operands, own_need) for each in function.node.parameters]
            exhibits[function].add(kept, places, own_need)
        return loose

    def _guards(self, functions: Sequence[Function]) -> list[Function]:
        """The project's modifiers on these functions, and the helper of one that only hands its work on."""
        found = [each for each in functions if each.node.kind == "modifier"]
        for function in functions:
            found += _own(function, [each.path[-1] for each in function.node.modifiers], "modifier", found)
        for modifier in list(found):
            work = [part for part in self._body(modifier).parts if not isinstance(part.node, n.Placeholder)]
            if work and all(part.role in ("act", "check") and "require" not in part.calls for part in work):
                found += _own(
                    modifier, [called_name(part.call_nodes[0]) for part in work if part.call_nodes], "function", found
                )
        return found

    def _listing(self, function: Function, exhibit: _Exhibit) -> str:
        file, node = function.file, function.node
        if any(node.start <= offset <= node.end for offset in file.unit.syntax_errors):
            span = range(file.text.position(node.start)[0], file.text.position(node.end)[0] + 1)
            return line_listing(self.excerpts.lines(file.path), span, set().union(*exhibit.marks.values()))
        return listing(self._body(function), exhibit.kept, exhibit.marks, exhibit.needs)

    def _title(self, path: str, with_version: bool) -> str:
        file = self.program.file(path)
        pragma = _VERSIONS.match(file.unit.version) if file and with_version else None
        version = f", solidity {pragma[0].strip()}" if pragma else ""
        return f"// {one_line(path.rpartition('/')[2])}{version}"

    def _function_at(self, location: Location) -> Function | None:
        # A model of a library is not its code, and the reader knows the library.
        file = None if location.path.startswith(KNOWN_PREFIX) else self.program.file(location.path)
        if file is None:
            return None
        offset = _offset(file, location)
        return next((each for each in file.all_functions if each.node.start <= offset < each.node.end), None)


def _own(user: Function, names: Sequence[str], kind: str, known: Sequence[Function]) -> list[Function]:
    found = (symbol[0] for name in names if isinstance(symbol := user.scope.lookup(name), list))
    return [each for each in found if each.node.kind == kind and not each.file.is_dependency and each not in known]


def _is_amount(variable: n.Variable) -> bool:
    return isinstance(variable.type, n.ElementaryType) and "int" in variable.type.name


def _is_wanted(parameter: n.Variable, operands: set[Path], need: Need) -> bool:
    followed = need.arguments == "all" or (need.arguments == "accounts" and not _is_amount(parameter))
    return need.parameters or (followed and overlap([(parameter.name,)], operands))


def _bears_on(modifier: Body, need: Need) -> bool:
    """Where the caller is not in question, the name of a guard in the header says enough."""
    takes_amounts = any(map(_is_amount, modifier.function.node.parameters))
    tests_caller = modifier.function.name.startswith("only") or any(CALLER in part.reads for part in modifier.parts)
    is_guard = tests_caller and not takes_amounts
    matches = need.words and any(re.search(need.words, part.code, re.I) for part in modifier.parts)
    return bool(need.modifiers or matches or (need.checks and not is_guard) or (need.bounds and takes_amounts))


def _offset(file: File, location: Location) -> int:
    return bisect_left(range(len(file.text.data)), (location.line, location.column), key=file.text.position)
