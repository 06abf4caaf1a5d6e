"""Findings and summaries in the protocol's terms."""

import os
from collections.abc import Iterator
from functools import cache

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.changes.outlines import Outline
from sentry.findings import Location, Severity
from sentry.reports.behaviour import render_behaviour
from sentry.reports.markup import code
from sentry.reports.surface import facts
from sentry.reports.wording import acceptance, problem_text, reach_text, removed_lines
from sentry.results import Result
from sentry.servers.editor.project import OpenProject
from sentry.support.terminal import printable

SOURCE = "sol-sentry"
_LEVELS = {
    Severity.HIGH: types.DiagnosticSeverity.Error,
    Severity.MEDIUM: types.DiagnosticSeverity.Warning,
    Severity.LOW: types.DiagnosticSeverity.Information,
}


class Presenter:
    """For one moment: it keeps the lines that it reads."""

    def __init__(self, project: OpenProject, codec: PositionCodec, uris: dict[str, str]) -> None:
        self._project, self._codec, self._uris = project, codec, uris
        self._lines = cache(project.lines)

    def uri(self, path: str) -> str:
        """An open file keeps the editor's own spelling, which may lead through a link."""
        full = os.path.join(self._project.root, path)
        return self._uris.get(full) or from_fs_path(full) or ""

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        troubles = [
            types.Diagnostic(
                self._range(Location(path, each.line or 1, 1, each.line or 1, 1)),
                printable(problem_text(each)),
                types.DiagnosticSeverity.Warning,
                source=SOURCE,
            )
            for each in self._project.problems.get(path, ())
            if each.kind != "syntax"  # the compiler's own server says it better
        ]
        results = self._project.results.get(path, ())
        return [
            *(
                self._diagnostic(result, site.location)
                for result in results
                for site in result.finding.sites
                if site.location.path == path
            ),
            *troubles,
        ]

    def quick_fixes(self, path: str, wanted: types.Range) -> Iterator[types.CodeAction]:
        for result in self._project.results.get(path, ()) if path not in self._project.half_typed else ():
            for site in result.finding.sites:
                place = site.location
                if place.path == path and place.line - 1 <= wanted.end.line and wanted.start.line <= place.end_line - 1:
                    yield self._ignoring(result, place)

    def _ignoring(self, result: Result, place: Location) -> types.CodeAction:
        finding = result.finding
        line = finding.subject.location.line if finding.is_regression else place.line
        text = self._line(place.path, line)
        ending = "\r\n" if b"\r\n" in self._project.buffers.get(place.path, b"") else "\n"
        start = types.Position(line - 1, 0)
        edit = types.TextEdit(
            types.Range(start, start), text[: len(text) - len(text.lstrip())] + acceptance(finding)[1] + ending
        )
        return types.CodeAction(
            f"Ignore {finding.rule} here, with a reason",
            types.CodeActionKind.QuickFix,
            [self._diagnostic(result, place)],
            edit=types.WorkspaceEdit({self.uri(place.path): [edit]}),
        )

    def _diagnostic(self, result: Result, place: Location) -> types.Diagnostic:
        finding = result.finding
        lines = [finding.message, *removed_lines(finding), reach_text(result), finding.fix and f"Fix: {finding.fix}"]
        related = [
            types.DiagnosticRelatedInformation(types.Location(self.uri(at.path), self._range(at)), printable(label))
            for at, label in finding.evidence
            if at != place
        ]
        return types.Diagnostic(
            self._range(place),
            "\n".join(map(printable, filter(None, lines))),
            types.DiagnosticSeverity.Hint if result.is_lead else _LEVELS[finding.severity],
            code=finding.rule,
            source=SOURCE,
            related_information=related,
        )

    def _range(self, place: Location) -> types.Range:
        def position(line: int, column: int) -> types.Position:
            return types.Position(line - 1, self._codec.client_num_units(self._line(place.path, line)[: column - 1]))

        return types.Range(position(place.line, place.column), position(place.end_line, place.end_column))

    def _line(self, path: str, number: int) -> str:
        return "".join(self._lines(path)[number - 1 : number])


def hover_text(verdicts: list[EntryVerdict], outlines: list[tuple[Outline, bool]], *, markdown: bool) -> str:
    """Who may call an internal function depends on its callers."""
    quoted = code if markdown else printable
    blocks: dict[str, str] = {}
    for outline, is_entry in outlines:
        rows = [f"- {name}: {quoted(text)}" for name, text in facts(outline) if is_entry or name != "who"]
        blocks.setdefault(
            "\n".join(rows or ["- changes no state"]), f"{outline.contract}.{outline.signature}".lstrip(".")
        )
    change = [render_behaviour(verdicts, 0, "markdown" if markdown else "text", "HEAD").rstrip()] if verdicts else []
    return "\n\n".join([*change, *(f"{quoted(title)}\n\n{rows}" for rows, title in blocks.items())])
