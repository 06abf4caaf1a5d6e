"""The planner's read-only questions about one file. Each place that an answer names gets a site id."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from sentry.facts.summary.clauses import clauses_of
from sentry.facts.summary.expressions import Expressions, Naming
from sentry.findings import Location
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.events import Call, Check, Event, Loop, Opaque, Read, Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.review.excerpts import Excerpts, bare_code
from sentry.rules.engine import locate
from sentry.solidity.program.symbols import File, Function
from sentry.solidity.syntax import nodes
from sentry.support.errors import UsageError

ToolName = Literal[
    "outline",
    "read_lines",
    "state_writes",
    "external_calls",
    "guards",
    "loops",
    "arithmetic",
    "member_reads",
    "callers_of",
    "trace_path",
]
MANUAL = (
    "outline; read_lines FIRST-LAST; member_reads VARIABLE; callers_of FUNCTION; "
    "trace_path FUNCTION (checks, reads, writes and calls in order, through modifiers and callees); "
    "state_writes, external_calls, guards, loops and arithmetic, each of a FUNCTION or, with none, of the file"
)
_MOST_ROWS = 60
_MOST_LINES = 120
_LONGEST_QUOTE = 160


class ToolSite(NamedTuple):
    location: Location
    function: Function
    node: nodes.Node


class Row(NamedTuple):
    text: str
    line: int | None = None
    end_line: int | None = None
    site: str = ""
    entry: str = ""  # the entry point that reaches it, when the question was about the whole file

    def __str__(self) -> str:
        lines = f"L{self.line}{f'-{self.end_line}' if self.end_line else ''}" if self.line else ""
        return " ".join(filter(None, (self.entry and f"{self.entry}:", self.site, lines, self.text)))


class Tools:
    def __init__(self, flow: Flow, excerpts: Excerpts, file: File) -> None:
        self.flow, self.excerpts, self.file = flow, excerpts, file
        self.functions = [each for scope in (*file.contracts, file) for each in scope.functions if each.has_body]
        self.sites: dict[str, ToolSite] = {}
        self._ids: dict[Location, str] = {}

    def use(self, tool: ToolName, argument: str) -> str:
        most = _MOST_LINES if tool == "read_lines" else _MOST_ROWS
        try:
            rows = [str(row) for row in islice(self.rows(tool, argument), most + 1)]
        except UsageError as error:
            return str(error)
        if len(rows) > most:
            rows[-1] = "(more left out: ask for less)" if tool == "read_lines" else "(more left out: name one function)"
        return "\n".join(rows) or "none"

    def rows(self, tool: ToolName, argument: str) -> Iterable[Row]:
        """Raises `UsageError` for a bad argument."""
        argument = argument.strip()
        if tool == "read_lines":
            return self._read_lines(argument)
        name = argument.partition("(")[0].rpartition(".")[2]
        if name in self.sites and not self._named(name):
            name = self.sites[name].function.name
        questions: dict[str, Callable[[], Iterable[Row]]] = {
            "outline": self._outline,
            "state_writes": lambda: self._rows(name, lambda trace: trace.writes),
            "external_calls": lambda: self._rows(name, lambda trace: trace.calls),
            "guards": lambda: self._rows(name, _guards),
            "loops": lambda: self._rows(name, lambda trace: trace.loops),
            "arithmetic": lambda: self._rows(name, lambda trace: trace.computations),
            "member_reads": lambda: self._rows("", lambda trace: _reads_of(trace, name)),
            "callers_of": lambda: self._callers(name),
            "trace_path": lambda: self._rows(name, _path),
        }
        if name and tool not in ("outline", "member_reads", "callers_of") and not self._named(name):
            raise UsageError("this file has no such function")
        return questions[tool]()

    def _named(self, name: str) -> list[Function]:
        return [function for function in self.functions if function.name == name]

    def _trace(self, function: Function) -> Trace:
        contract = function.contract and self.flow.program.leaves(function.contract)[0]
        return self.flow.deployment(contract).trace(function)

    def _outline(self) -> Iterator[Row]:
        for function in self.functions:
            node = function.node
            body_start = node.body.start if node.body else node.header_end
            last = self.file.text.position(node.end)[0]
            owner = f"{function.contract.name}: " if function.contract else ""
            yield self._at(function, node, owner + self._quote(self.file, node.start, body_start))._replace(
                end_line=last
            )

    def _read_lines(self, argument: str) -> list[Row]:
        lines = self.excerpts.lines(self.file.path)
        bounds = [int(number) for number in re.findall(r"\d{1,7}", argument)[:2]]
        if not bounds:
            raise UsageError("give the lines, such as 10-40")
        numbers = range(max(bounds[0], 1), min(bounds[-1], len(lines)) + 1)
        return [Row(lines[number - 1], number) for number in numbers if lines[number - 1]]

    def _rows(self, name: str, events_of: Callable[[Trace], Sequence[Event]]) -> Iterator[Row]:
        for function in self._named(name) if name else self.functions:
            if name or (function.node.kind != "modifier" and (function.is_entry or function.in_library)):
                rows = dict.fromkeys(map(self._row, events_of(self._trace(function))))
                yield from (row if name else row._replace(entry=function.name) for row in rows)

    def _callers(self, name: str) -> Iterator[Row]:
        rows: dict[Row, None] = {}
        for function in self.functions:
            for frame in self._trace(function).frames:
                caller = frame.parent
                if caller and frame.function.name == name and caller.function.file is self.file:
                    rows[self._at(caller.function, frame.node, caller.function.name)] = None
                    if function.is_entry:
                        rows[Row(f"reached from the entry point {function.name}")] = None
        yield from rows

    def _row(self, event: Event) -> Row:
        """What happens in another file is cited at the call in this one that leads there."""
        frame, node = event.frame, event.node
        code = self._quote(frame.function.file, node.start, node.end)
        if isinstance(event, Check) and event.other:
            code = _must_hold(event.condition)  # the source of `if (c) revert` shows the opposite
        inner = frame.function
        while frame.function.file is not self.file and frame.parent:
            frame, node = frame.parent, frame.node
        where = "" if inner is frame.function else f" (in {inner.name})"
        return self._at(frame.function, node, f"{_verb(event)} {code}{where}")

    def _at(self, function: Function, node: nodes.Node, text: str) -> Row:
        location = locate.location(self.file, node)
        name = self._ids.setdefault(location, f"S{len(self._ids) + 1}")
        self.sites[name] = ToolSite(location, function, node)
        return Row(text, location.line, site=name)

    @staticmethod
    def _quote(file: File, start: int, end: int) -> str:
        return " ".join(bare_code(file.text.data[start:end]).split())[:_LONGEST_QUOTE]


def _must_hold(condition: Value) -> str:
    clauses = [sorted(test.text for test in clause) for clause in clauses_of(condition, True, Expressions(Naming()))]
    texts = [f"({' || '.join(tests)})" if len(tests) > 1 < len(clauses) else " || ".join(tests) for tests in clauses]
    return " && ".join(texts)[:_LONGEST_QUOTE] or "true"


def _guards(trace: Trace) -> list[Event]:
    return [*trace.requirements, *(event for event in trace.opaque if event.is_modifier)]


def _reads_of(trace: Trace, name: str) -> list[Read]:
    return [read for read in trace.reads if not name or name in re.findall(r"[\w$]+", read.place.name)]


def _path(trace: Trace) -> list[Event]:
    events = (*trace.requirements, *trace.reads, *trace.writes, *trace.calls, *trace.opaque, *trace.loops)
    return sorted(events, key=lambda event: event.index)


def _verb(event: Event) -> str:
    match event:
        case Call():
            return "sends ether:" if event.sends_ether else "views:" if event.message.is_view else "calls:"
        case Write():
            return "writes:"
        case Read():
            return "reads:"
        case Check():
            return "checks:"
        case Opaque():
            return "runs code that is not on disk:"
        case Loop():
            return "loops:"
    return "computes:"
