"""Put proven patches and their tests into the project, and take them out again."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sentry.proof.edits import diff, edited
from sentry.proof.errors import UnprovenError
from sentry.proof.revision import Revision
from sentry.results import Edit, Proof, digest_of
from sentry.support.errors import UsageError
from sentry.support.terminal import Warn
from sentry.workspace.disk import Disk


class Change(NamedTuple):
    root: str
    before: Mapping[str, bytes | None]  # None for a new file
    after: Mapping[str, bytes]
    contracts: str  # the diff of the contracts alone
    whole: str  # with the tests
    complete: bool  # no patch was left out

    @property
    def preview(self) -> list[str]:
        """The lines that a person sees before agreeing."""
        tests = (f"New test: {path}" for path, old in self.before.items() if old is None)
        return [*self.contracts.splitlines(), *tests]

    def make(self) -> None:
        """Raises `UsageError`, having changed nothing, if a file is not as it was when the diff was shown."""
        if changed := [path for path, old in self.before.items() if self._read(path) != old]:
            raise UsageError(f"{changed[0]} has changed since the audit, so nothing was applied")
        try:
            for path, data in self.after.items():
                Path(self.root, path).parent.mkdir(parents=True, exist_ok=True)
                Path(self.root, path).write_bytes(data)
        except OSError as error:
            self.undo()
            raise UsageError(f"cannot write {error.filename}: {error.strerror}; nothing was applied") from None

    def undo(self) -> list[str]:
        """Returns the files that were edited meanwhile, which are left alone."""
        kept = []
        for path, old in self.before.items():
            if (now := self._read(path)) != self.after[path]:
                kept += [path] * (now != old)
            elif old is None:
                os.unlink(Path(self.root, path))
                with suppress(OSError):
                    Path(self.root, path).parent.rmdir()
            else:
                Path(self.root, path).write_bytes(old)
        return kept

    def _read(self, path: str) -> bytes | None:
        file = Path(self.root, path)
        return file.read_bytes() if file.is_file() else None


def plan_change(root: str, proofs: Sequence[Proof], warn: Warn) -> Change:
    """Raises `UsageError` for a file that has changed since the audit."""
    disk = Disk(root, confined=True)
    sources = Revision(disk)
    edits: list[Edit] = []
    tests: dict[str, bytes] = {}
    complete = True
    for proof in proofs:
        for path in (*proof.digests, proof.test_path):
            if not disk.reaches(path):
                raise UsageError(f"{path} is a link that leads out of the project, so nothing was applied")
        if changed := [path for path, digest in proof.digests.items() if digest_of(sources, path) != digest]:
            raise UsageError(f"{changed[0]} has changed since the audit, so nothing was applied")
        together = [*edits, *(proof.patch.edits if proof.patch else ())]
        try:
            edited(sources, together)
        except UnprovenError as error:
            warn(f"one patch is left out, because {error}; run `prove` again afterwards")
            complete = False
            continue
        edits = together
        if disk.exists(proof.test_path):
            warn(f"{proof.test_path} exists, and is left as it is")
        else:
            tests[proof.test_path] = proof.test.encode()
    contracts = edited(sources, edits)
    before = {path: sources.read(path) for path in contracts} | dict.fromkeys(tests)
    after = contracts | tests
    return Change(disk.root, before, after, diff(sources, contracts), diff(sources, after), complete)
