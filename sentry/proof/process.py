"""Run a program within limits on time and output, and leave none of its children behind."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

from sentry.proof.errors import UnprovenError

MOST_OUTPUT = 64 * 2**20
_POLL_SECONDS = 0.05


class LimitError(UnprovenError):
    pass


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def run(
    command: Sequence[str],
    folder: str,
    environment: Mapping[str, str],
    seconds: float,
    given: str = "",
    most_output: int = MOST_OUTPUT,
) -> Finished:
    """Raises `LimitError`."""
    deadline = time.monotonic() + seconds
    with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err:
        stdin.write(given.encode())
        stdin.seek(0)
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=stdin, stdout=out, stderr=err, start_new_session=True
        )
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
                if sum(os.fstat(stream.fileno()).st_size for stream in (out, err)) >= most_output:
                    raise LimitError(f"the run reached the limit of {most_output:,} bytes of output")
                if child.returncode is not None:
                    break
                if time.monotonic() > deadline:
                    raise LimitError(f"the run passed the time limit of {seconds:g} s")
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        out.seek(0)
        err.seek(0)
        return Finished(child.returncode, out.read().decode(errors="replace"), err.read().decode(errors="replace"))
