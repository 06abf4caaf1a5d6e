"""Keep secrets out of what is shown or sent, whether or not the class is switched on."""

import re
from collections.abc import Collection, Iterable, Sequence

from sentry.findings import Finding
from sentry.rules.engine.workers import spread
from sentry.rules.secrets.scan import scan
from sentry.rules.secrets.secret import Secret
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text

_FILES_FOR_A_WORKER = 100
_SHORTEST_PIECE = 12  # a message may quote only the start of a statement


def redact(text: str) -> str:
    return _masked(text, _values(text, scan(text)), "*")


class Masked:
    """Files with each secret overwritten in place. With a `fill` of 0, a contract still parses."""

    def __init__(self, sources: Sources, fill: str = "*") -> None:
        self._sources = sources
        self._fill = fill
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

    def scanned(self, path: str) -> tuple[str, list[Secret]]:
        """The real text, and the secrets in it. A file that is not text holds none."""
        text, raw = "", None
        try:
            text = _decoded(raw := self._sources.read(path))
        except UnreadableError as error:
            if raw is None:
                self.unreadable[path] = str(error)
        secrets = scan(text, path)
        self._values[path] = _values(text, secrets)
        return text, secrets

    def sift(self, path: str) -> None:
        """Scan a file ahead of the search, which then passes over it if it is clean."""
        if self._is_clean(path):
            self._clean.add(path)

    def suspects(self, paths: Sequence[str]) -> list[str]:
        """Where there are many files, those that are sure to hold nothing are sifted out in parallel."""
        paths = [path for path in paths if path not in self._clean]
        if len(paths) < 2 * _FILES_FOR_A_WORKER:
            return paths
        verdicts = spread(self._is_clean, paths, len(paths) // _FILES_FOR_A_WORKER)
        clean = {path for path, is_clean in verdicts if is_clean}
        self._values.update((path, set()) for path in clean)
        return [path for path in paths if path not in clean]

    def _is_clean(self, path: str) -> bool:
        return not self.scanned(path)[1] and path not in self.unreadable

    def values(self, path: str) -> set[str]:
        if path not in self._values:
            self.scanned(path)
        return self._values[path]

    def finding(self, finding: Finding) -> Finding:
        """A rule's words can quote the code."""
        places = [
            finding.location,
            *(step.location for step in finding.evidence),
            *(r.location for r in finding.related),
        ]
        values = {value for path in {place.path for place in places} for value in self.values(path)}
        if not values:
            return finding
        return finding._replace(
            message=without(finding.message, values),
            label=without(finding.label, values),
            fix=without(finding.fix, values),
            table=tuple(tuple(without(cell, values) for cell in row) for row in finding.table),
            rejected=finding.rejected and without(finding.rejected, values),
            evidence=tuple(step._replace(label=without(step.label, values)) for step in finding.evidence),
        )

    def quotes(self, finding: Finding) -> Finding:
        """For these files as the base, whose lines a regression quotes."""
        values = {value for quote in finding.removed for value in self.values(quote.path)}
        removed = tuple(quote._replace(text=without(quote.text, values)) for quote in finding.removed)
        return finding._replace(removed=removed, message=without(finding.message, values)) if values else finding


def without(text: str, values: Iterable[str]) -> str:
    """Also hides a piece of a value, in any letter case, and a key that is printed in decimal."""
    forms = [" ".join(value.lower().split()) for value in values]
    forms += [str(int(form, 16)) for form in forms if re.fullmatch(r"[0-9a-f]{64}", form)]
    pieces = {form[at : at + _SHORTEST_PIECE] for form in forms for at in range(len(form) - _SHORTEST_PIECE + 1)}
    letters = list(text)
    for at in range(len(text)) if pieces else ():
        if text[at : at + _SHORTEST_PIECE].lower() in pieces:
            letters[at : at + _SHORTEST_PIECE] = "*" * _SHORTEST_PIECE
    return "".join(letters)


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
