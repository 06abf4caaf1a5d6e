"""What an attempt to prove a finding leaves behind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sentry.findings import Location
from sentry.sources import Sources, UnreadableError


class Edit(NamedTuple):
    """Replace what is at `location`, which is empty for an insertion."""

    location: Location
    text: str


class Patch(NamedTuple):
    summary: str
    edits: tuple[Edit, ...]


class Execution(NamedTuple):
    """One test function on one revision."""

    revision: str  # original or patched
    test: str
    passed: bool
    reason: str
    gas: int
    trace: str


class Proof(NamedTuple):
    proven: bool
    reason: str  # the harm that was shown, or why there is no proof
    author: str = ""  # generator or model; empty when nothing was written
    test_path: str = ""
    test: str = ""
    patch: Patch | None = None
    diff: str = ""
    digests: Mapping[str, str] = {}  # SHA-256 of each patched file, as it was audited
    executions: Sequence[Execution] = ()
    transcript: Sequence[Mapping[str, str]] = ()
    seconds: float = 0.0

    @property
    def status(self) -> str:
        return "proven" if self.proven else "unproven"


def digest_of(sources: Sources, path: str) -> str:
    """Empty for a file that cannot be read."""
    from hashlib import sha256

    try:
        return sha256(sources.read(path)).hexdigest()
    except UnreadableError:
        return ""
