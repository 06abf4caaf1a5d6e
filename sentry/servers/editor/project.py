"""One project that is open in the editor."""

import os

from sentry.audit import Request, with_lead_limit
from sentry.audit.redaction import masked_outline
from sentry.audit.suppress.baseline import find_baseline
from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.changes.outlines import Outline
from sentry.changes.outlining import outline
from sentry.facts.summary.build import summarise
from sentry.findings import Problem
from sentry.flow.trace.deployment import Flow
from sentry.results import Report, Result
from sentry.rules.secrets.masking import Masked
from sentry.servers.editor.buffers import BufferedDisk
from sentry.servers.watch.session import Session
from sentry.settings import load_settings
from sentry.support.git import Git
from sentry.support.sources import UnreadableError
from sentry.support.terminal import warn
from sentry.support.text import Text

_MOST_HEIRS = 3


class OpenProject:
    def __init__(self, root: str, folder: str) -> None:
        self.root, self._folder = root, folder
        self._git = Git(root) if os.path.exists(os.path.join(root, ".git")) else None
        self.buffers: dict[str, bytes] = {}
        self.events: set[str] = set()
        self.results: dict[str, list[Result]] = {}  # what stands, by file
        self.problems: dict[str, list[Problem]] = {}
        self.half_typed: set[str] = set()
        self._session: Session | None = None

    def refresh(self) -> set[str]:
        """Audit what the events can have changed, and give the files to show anew. Raises `UsageError`."""
        events, self.events = self.events, set()
        if self._session is None:
            self._session = Session(self._request, self._git)
            self._session.load()
            return self._take(self._session.first)
        if (update := self._session.update(events)) is None:
            return set()
        self.half_typed = {problem.path for problem in update.waiting}
        return self._take(update.report) - self.half_typed

    def lines(self, path: str) -> list[str]:
        try:
            return Text.decode(BufferedDisk(self.root, None, self.buffers).read(path)).lines
        except UnreadableError:
            return []

    def outlines_at(self, path: str, line: int) -> list[tuple[Outline, bool]]:
        """Of the function whose header is on that line, in each deployed contract. And whether it is an entry point."""
        program = self._session and self._session.program
        file = program.file(path) if program and path not in self.half_typed else None
        if not (program and file):
            return []
        flow, masked, found = Flow(program), Masked(BufferedDisk(self.root, None, self.buffers)), []
        for function in file.all_functions:
            first, last = (file.text.position(offset)[0] for offset in (function.node.start, function.node.body_start))
            if function.has_body and first <= line <= last:
                owner = function.contract
                heirs = program.leaves(owner, _MOST_HEIRS) if owner and not function.in_library else [owner]
                summaries = (summarise(flow.deployment(heir).trace(function)) for heir in heirs)
                found += [
                    (masked_outline(each, masked.values(each.location.path)), function.is_entry)
                    for each in map(outline, summaries)
                ]
        return found

    def verdicts_at(self, path: str, line: int) -> list[EntryVerdict]:
        """Against HEAD: on the entry point that starts on that line, and on those that an edit there changes."""
        session = self._session
        if not (session and session.uncommitted) or path in self.half_typed:
            return []

        def concerns(verdict: EntryVerdict) -> bool:
            edits = (edit.location for each in verdict.differences for edit in each.edits)
            is_edited = any(place.path == path and place.line <= line <= place.end_line for place in edits)
            return is_edited or verdict.location[:2] == (path, line)

        return list(filter(concerns, session.uncommitted.verdicts(session.request)))

    def _request(self) -> Request:
        disk = BufferedDisk(self.root, self._git, self.buffers)
        settings = load_settings(disk, self._folder, os.environ, {})
        return Request(disk, disk, [self._folder], settings, warn, find_baseline(disk, self._folder))

    def _take(self, report: Report) -> set[str]:
        assert self._session
        before, self.results = self.results, {}
        for result in with_lead_limit(report, self._session.request.settings).results:
            if result.suppression is None:
                self.results.setdefault(result.path, []).append(result)
        troubled = set(self.problems)
        self.problems = {path: own for path, own in self.problems.items() if path not in report.files}
        for problem in report.problems:
            self.problems.setdefault(problem.path, []).append(problem)
        differing = {
            path
            for path in before.keys() | self.results.keys()
            if [each.finding for each in before.get(path, ())] != [each.finding for each in self.results.get(path, ())]
        }
        return differing | (troubled ^ self.problems.keys()) | self.buffers.keys() & set(report.files)
