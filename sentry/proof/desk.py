"""What a model can do while it writes a proof: read, search, write one test and one patch, and run them."""

import posixpath
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from sentry.findings import Location
from sentry.proof.edits import edited
from sentry.proof.errors import UnprovenError
from sentry.proof.gate import Gate, Verdict
from sentry.results import Edit, Patch
from sentry.rules.secrets.masking import Masked
from sentry.solidity.program.imports import KNOWN_PREFIX
from sentry.solidity.program.project import Program
from sentry.support.text import Text

_MOST_LINES, _MOST_MATCHES = 300, 40
_LONGEST_TEST = 100_000
_LONGEST_ANSWER = 16_000


class Replacement(BaseModel):
    path: str
    old: str
    new: str


class Action(BaseModel):
    action: Literal["read", "search", "write", "run", "final"]
    path: str = ""
    line: int = 1
    text: str = ""
    test: str = ""
    patch: list[Replacement] = []
    what: Literal["build", "test"] = "test"


class Desk:
    """Only the project's contracts, its tests and what they import can be read, and only the first patched."""

    def __init__(self, gate: Gate, own_files: Collection[str]) -> None:
        self.gate, self.bench, self._own = gate, gate.bench, own_files
        self.masked = Masked(gate.bench.sources, fill="0", known=gate.bench.known_secrets)
        self.test = ""
        self.doubt = ""  # why the model holds the claim false
        self.patch: Patch | None = None
        self._verdicts: dict[tuple[str, Patch | None], Verdict] = {}

    @cached_property
    def _texts(self) -> dict[str, str]:
        program = Program(self.bench.sources, ())
        paths = [*self.bench.roots, *sorted(self._own), *self.bench.other_tests]
        texts: dict[str, str] = {}
        for path in paths:
            if path not in texts and path.endswith(".sol") and (file := program.file(path)):
                texts[path] = Text.decode(self.masked.read(path)).data.decode()
                found = (program.resolver.resolve(path, each.path) for each in file.unit.imports)
                paths += [each for each in found if each and not each.startswith(KNOWN_PREFIX)]
        return texts

    def do(self, action: Action) -> str:
        try:
            if action.action == "read":
                answer = self.read(action.path, action.line)
            elif action.action == "search":
                answer = self._search(action.text)
            elif action.action == "run":
                answer = self._run(action.what)
            else:
                answer = self._write(action)
        except UnprovenError as error:
            answer = f"error: {error}"
        return self.bench.without_secrets(answer[:_LONGEST_ANSWER])

    def read(self, path: str, line: int = 1) -> str:
        if (path := posixpath.normpath(path)) not in self._texts:
            raise UnprovenError(f"{path} is not a contract of this project")
        lines, first = self._texts[path].split("\n"), max(line, 1)
        shown = lines[first - 1 : first - 1 + _MOST_LINES]
        return "\n".join([f"{path}, lines {first} to {first + len(shown) - 1} of {len(lines)}:", *shown])

    def verdict(self) -> Verdict:
        if not self.test:
            return Verdict(False, "the model wrote no test", (), False)
        if (work := (self.test, self.patch)) not in self._verdicts:
            self._verdicts[work] = self.gate.judge(self.test, self._patched())
        return self._verdicts[work]

    @property
    def is_proven(self) -> bool:
        """By a run that has been made."""
        verdict = self._verdicts.get((self.test, self.patch))
        return bool(verdict and verdict.proven)

    def _patched(self) -> dict[str, bytes]:
        return edited(self.bench.sources, self.patch.edits if self.patch else ())

    def _search(self, wanted: str) -> str:
        found = [
            f"{path}:{number}: {line.strip()[:160]}"
            for path, text in sorted(self._texts.items(), key=lambda each: each[0] not in self._own)
            for number, line in enumerate(text.split("\n"), 1)
            if wanted.lower() in line.lower()
        ]
        more = [f"... and {len(found) - _MOST_MATCHES} more"] * (len(found) > _MOST_MATCHES)
        return "\n".join([*found[:_MOST_MATCHES], *more]) or "no match"

    def _write(self, action: Action) -> str:
        if len(action.test) > _LONGEST_TEST:
            raise UnprovenError(f"a test can have at most {_LONGEST_TEST:,} characters")
        self.test = action.test or self.test
        if action.patch:
            self.patch = self._patch_of(action.patch)
        return "written"

    def _patch_of(self, replacements: Sequence[Replacement]) -> Patch:
        edits = []
        for each in replacements:
            if (path := posixpath.normpath(each.path)) not in self._own:
                raise UnprovenError(f"{path} is not one of the project's own contracts, so it cannot be patched")
            text, old = Text.decode(self.masked.read(path)), each.old.encode()
            if (count := text.data.count(old)) != 1:
                raise UnprovenError(f"`old` must occur once in {path}, and occurs {count} times")
            start = text.data.index(old)
            if not Text.decode(self.bench.sources.read(path)).data.startswith(old, start):
                raise UnprovenError("`old` covers a secret, which is hidden from you and cannot be patched")
            edits.append(Edit(Location(path, *text.position(start), *text.position(start + len(old))), each.new))
        edited(self.bench.sources, edits)  # refuses overlaps
        return Patch("the model's patch", tuple(edits))

    def _run(self, what: str) -> str:
        if what == "build":
            self.bench.compile(self._patched())
            if self.test:
                self.bench.run(self.test, self._patched())
            return "it compiles"
        verdict = self.verdict()
        runs = [
            f"{each.test} on the {each.revision} code: {'passed' if each.passed else f'failed: {each.reason}'}"
            + ("" if each.passed else f"\n{each.trace[-3000:]}")
            for each in verdict.executions
        ]
        runs += [f"printed: {line}" for line in verdict.printed]
        if verdict.shows_harm and not self.patch and not self.gate.demands.honest_use:
            return "\n".join(["the test shows the harm; the fix is withheld", *runs])
        return "\n".join(["proven" if verdict.proven else f"not proven: {verdict.reason}", *runs])
