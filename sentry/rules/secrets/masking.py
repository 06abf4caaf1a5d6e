"""Keep secrets out of what is shown or sent, whether or not the class is switched on."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from sentry.findings import Finding
from sentry.rules.engine.workers import spread
from sentry.rules.secrets.scan import scan
from sentry.rules.secrets.secret import Secret
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text

_MANY_FILES = 200
_SHORTEST_PIECE = 12  # a message may quote only the start of a statement


def redact(text: str) -> str:
    return _masked(text, _values(text, scan(text)), "*")


class Masked:
    """Files with each secret overwritten in place. With a `fill` of 0, a contract still parses.

    `known` are secrets that were found elsewhere, and may stand here with nothing around them to show what they are.
    """

    def __init__(self, sources: Sources, fill: str = "*", known: Collection[str] = ()) -> None:
        self._sources = sources
        self._fill = fill
        self._known = known
        self.found: set[str] = set()  # in all the files that have been scanned
        self._values: dict[str, set[str]] = {}
        self._clean: set[str] = set()
        self.unreadable: dict[str, str] = {}  # path to cause

    def read(self, path: str) -> bytes:
        raw = self._sources.read(path)
        values = self.values(path)
        return _masked(_decoded(raw), values, self._fill).encode() if values else raw

    def is_file(self, path: str) -> bool:
        return self._sources.is_file(path)

    def list_folder(self, path: str) -> list[str]:
        return self._sources.list_folder(path)

    def real_path(self, path: str) -> str:
        return self._sources.real_path(path)

    def scanned(self, path: str) -> tuple[str, list[Secret]]:
        """The real text, and the secrets in it. A file that is not text holds none."""
        text, raw = "", None
        try:
            text = _decoded(raw := self._sources.read(path))
        except UnreadableError as error:
            if raw is None:
                self.unreadable[path] = str(error)
        secrets = scan(text, path)
        own = _values(text, secrets)
        self.found |= own
        self._values[path] = own | _copies(text, self._known)
        return text, secrets

    def sift(self, path: str) -> None:
        """Scan a file ahead of the search, which then passes over it if it is clean."""
        if self._is_clean(path):
            self._clean.add(path)

    def suspects(self, paths: Sequence[str]) -> list[str]:
        """Where there are many files, those that are sure to hold nothing are sifted out in parallel."""
        paths = [path for path in paths if path not in self._clean]
        if len(paths) < _MANY_FILES:
            return paths
        verdicts = spread(self._is_clean, paths)
        clean = {path for path, is_clean in verdicts if is_clean}
        self._values.update((path, set()) for path in clean)
        return [path for path in paths if path not in clean]

    def _is_clean(self, path: str) -> bool:
        return not self.scanned(path)[1] and path not in self.unreadable

    def values(self, path: str) -> set[str]:
        if path not in self._values:
            self.scanned(path)
        return self._values[path]

    def scan_all(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.values(path)


def masked_finding(finding: Finding, values: Collection[str]) -> Finding:
    """A rule's words can quote the code."""
    return finding._replace(
        message=without(finding.message, values),
        label=without(finding.label, values),
        fix=without(finding.fix, values),
        table=tuple(tuple(without(cell, values) for cell in row) for row in finding.table),
        rejected=finding.rejected and without(finding.rejected, values),
        evidence=tuple(step._replace(label=without(step.label, values)) for step in finding.evidence),
        removed=tuple(quote._replace(text=without(quote.text, values)) for quote in finding.removed),
    )


def without(text: str, values: Iterable[str]) -> str:
    """Also hides a piece of a value, in any letter case, and a key that is printed in decimal."""
    pieces, letters = _pieces(frozenset(values)), list(text)
    for at in range(len(text)) if pieces else ():
        if text[at : at + _SHORTEST_PIECE].lower() in pieces:
            letters[at : at + _SHORTEST_PIECE] = "*" * _SHORTEST_PIECE
    return "".join(letters)


@lru_cache(maxsize=8)
def _pieces(values: frozenset[str]) -> set[str]:
    forms = _forms(values)
    return {form[at : at + _SHORTEST_PIECE] for form in forms for at in range(len(form) - _SHORTEST_PIECE + 1)}


def _forms(values: Iterable[str]) -> list[str]:
    forms = [" ".join(value.lower().split()) for value in values]
    return forms + [str(int(form, 16)) for form in forms if re.fullmatch(r"[0-9a-f]{64}", form)]


def _copies(text: str, values: Collection[str]) -> set[str]:
    """The values as this text spells them."""
    lowered = text.lower() if values else ""
    spellings = [r"\s+".join(map(re.escape, words)) for f in _forms(values) if (words := f.split())[0] in lowered]
    return {copy for spelling in spellings for copy in re.findall(spelling, text, re.IGNORECASE)}


def _decoded(raw: bytes) -> str:
    # A merge conflict keeps a contract from being parsed, not a key from leaking.
    return Text.decode(raw.replace(b"<<<<<<<", b"=======")).data.decode()


def _values(text: str, secrets: Iterable[Secret]) -> set[str]:
    return {text[secret.start : secret.end] for secret in secrets if not secret.public}


def _masked(text: str, values: Collection[str], fill: str) -> str:
    """Every copy of a value goes, even where nothing around it shows what it is. Lines and columns are kept."""
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, re.sub(r".", fill, value))
    return text
