"""Read ignore comments: ours, and Slither's."""

import re
from collections.abc import Iterator
from typing import Literal

from sentry.audit.suppress.slither import CLASS_OF
from sentry.findings import NOT_JUDGED
from sentry.results import Ignore
from sentry.rules.names import check_name
from sentry.support.errors import UsageError
from sentry.support.lazy import pattern
from sentry.support.sources import Sources, UnreadableError
from sentry.support.terminal import Warn
from sentry.support.text import COMMENT_OR_STRING, Text
from sentry.workspace.tree import is_contract

VERSION = 1
NO_REASON = "no reason given"
PLACEHOLDER = "REASON"  # in the comments that reports offer
EVERYTHING = "all"

_BLANKS = b" " * 10 + b"\n" + b" " * 245  # every byte but a line end
_OURS = pattern(r"sol-sentry(?:@(\d+))?:\s*(.*)", re.S)
_DIRECTIVE = pattern(r"ignore(-file)?\s*\[([^\]]*)\][\s:-]*(.*)", re.S)
_SLITHER = pattern(r"slither-disable-(next-line|line|start|end)\s+([\w-]+(?:\s*,\s*[\w-]+)*)")
_IN_ANY_LANGUAGE = pattern(r"(?:#|//|/\*|<!--)\s*" + _OURS.pattern)
_OPENING_OURS = pattern(r"[/*!\s]*" + _OURS.pattern, re.S)
_CONTRACT = pattern(r"\s*(?:abstract\s+)?(?:contract|library|interface)\s+([\w$]+)")
_FUNCTION = pattern(r"\s*(?:function|modifier|constructor|receive|fallback)\b")
_FUNCTION_NAME = pattern(r"\s*(?:(?:function|modifier)\s+([\w$]+)|(constructor|receive|fallback)\b)")


def read_ignores(sources: Sources, path: str, warn: Warn) -> list[Ignore]:
    try:
        raw = sources.read(path)
        # UTF-16 hides the words between zeros.
        text = Text.decode(raw) if b"\0" in raw or b"sol-sentry" in raw or b"slither-disable" in raw else None
    except UnreadableError:
        return []  # the audit of this file reports it
    if text is None or not _may_ignore(text.data):
        return []
    reader = _Reader(text, path, warn)
    return reader.read() if is_contract(path) else list(reader.read_plain())


def declares_function(sources: Sources, path: str, name: str) -> bool:
    try:
        lines = Text.decode(sources.read(path)).lines
    except UnreadableError:
        return False
    return any(found and name in found.groups() for found in map(_FUNCTION_NAME.match, lines))


def _may_ignore(data: bytes) -> bool:
    """Most of Slither's comments name a detector that has no class here."""
    if b"sol-sentry" in data:
        return True
    named = _SLITHER.findall(data.decode(errors="replace"))
    return any(name == EVERYTHING or name in CLASS_OF for _, names in named for name in names.replace(",", " ").split())


class _Reader:
    def __init__(self, text: Text, path: str, warn: Warn) -> None:
        self._text = text
        self._path = path
        self._warn = warn
        blanked = COMMENT_OR_STRING.sub(lambda found: found[0].translate(_BLANKS), text.data)
        self._code = ["", *blanked.decode(errors="replace").split("\n")]  # by line number
        self._open: dict[str, Ignore] = {}  # Slither's ranges, by detector

    def read(self) -> list[Ignore]:
        ignores: list[Ignore] = []
        for start, end in self._text.comments():
            body = self._text.slice(start, end).removesuffix("*/").strip()
            line = self._text.position(start)[0]
            if found := _OPENING_OURS.match(body):
                try:
                    ignores.append(self._ours(line, found[1], found[2]))
                except UsageError as error:
                    self._warn(f"{self._path}:{line}: this comment ignores nothing: {error}")
            elif found := _SLITHER.search(body):
                ignores += self._slither(line, found[1], re.split(r"\s*,\s*", found[2]))
        return sorted([*ignores, *self._open.values()], key=lambda ignore: ignore.line)

    def read_plain(self) -> Iterator[Ignore]:
        """Outside Solidity a comment covers its own line or, alone on a line, the next."""
        for line, text in enumerate(self._text.lines, 1):
            if found := _IN_ANY_LANGUAGE.search(text):
                try:
                    ignore = self._directive(line, found[1], found[2].strip().removesuffix("*/").removesuffix("-->"))
                except UsageError as error:
                    self._warn(f"{self._path}:{line}: this comment ignores nothing: {error}")
                    continue
                target = line if text[: found.start()].strip() else line + 1
                yield ignore if ignore.scope == "file" else ignore._replace(lines=range(target, target + 1))

    def _ours(self, line: int, version: str | None, directive: str) -> Ignore:
        ignore, target = self._directive(line, version, directive), self._next_code(line)
        if ignore.scope == "file" or self._code[target].lstrip().startswith("pragma "):
            return ignore._replace(scope="file")
        return self._at(target, ignore._replace(lines=range(target, target + 1), owner=self._owner(target)))

    def _owner(self, line: int) -> str:
        above = self._code[line:0:-1]
        contract = next(filter(None, map(_CONTRACT.match, above)), None)
        function = next(filter(None, map(_FUNCTION_NAME.match, above)), None)
        return f"{contract[1] if contract else ''}.{function[1] or function[2] if function else ''}"

    def _directive(self, line: int, version: str | None, directive: str) -> Ignore:
        """It covers the whole file until the caller narrows it."""
        if version not in (None, str(VERSION)):
            raise UsageError(f"it has version {version}, and this sol-sentry reads version {VERSION}")
        found = _DIRECTIVE.match(directive)
        if not found or not (names := tuple(found[2].replace(",", " ").split())):
            raise UsageError("write `sol-sentry: ignore[rule] reason`")
        for name in names:
            if name != NOT_JUDGED:
                check_name(name)
        reason = " ".join(found[3].split()) or NO_REASON
        if reason.strip(".<>") == PLACEHOLDER:
            raise UsageError(f"put your reason in place of {PLACEHOLDER}")
        return Ignore(self._path, line, names, reason, "file" if found[1] else "line", range(1, len(self._code)))

    def _slither(self, line: int, form: str, detectors: list[str]) -> Iterator[Ignore]:
        for detector in detectors:
            if not (name := EVERYTHING if detector == EVERYTHING else CLASS_OF.get(detector)):
                continue
            reason = f"slither-disable {detector}"
            ignore = Ignore(self._path, line, (name,), reason, "range", range(line, len(self._code)), tool="slither")
            if form == "start":
                self._open.setdefault(detector, ignore)
            elif form == "end":
                for key in [key for key in self._open if detector in (key, EVERYTHING)]:
                    opened = self._open.pop(key)
                    yield opened._replace(lines=range(opened.line, line + 1))
            else:
                yield self._at(line if form == "line" else self._next_code(line + 1), ignore)

    def _at(self, target: int, ignore: Ignore) -> Ignore:
        """Cover what starts on a line: a contract, a function or one statement."""
        code = self._code
        if contract := _CONTRACT.match(code[target]):
            return ignore._replace(scope="contract", contract=contract[1])
        last = next((n for n in range(target, len(code)) if re.search("[;{}]", code[n])), target)
        scope: Literal["function", "line"] = "function" if _FUNCTION.match(code[target]) else "line"
        return ignore._replace(scope=scope, lines=range(target, last + 1))

    def _next_code(self, line: int) -> int:
        last = len(self._code) - 1
        return next((n for n in range(line, last + 1) if self._code[n].strip()), last)
