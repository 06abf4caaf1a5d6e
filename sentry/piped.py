"""Start a program and talk to it. Importing `subprocess` for that would take a twentieth of the hook's time."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Protocol

_SIGKILL = 9


class Piped(Protocol):
    """The part of `subprocess.Popen` that is needed."""

    stdin: IO[bytes] | None
    stdout: IO[bytes] | None

    def wait(self) -> int: ...

    def kill(self) -> None: ...


def start(command: list[str], env: Mapping[str, str]) -> Piped:
    """Its error output is dropped. Raises `OSError`."""
    if hasattr(os, "posix_spawnp"):
        return _Spawned(command, env)
    from subprocess import DEVNULL, PIPE, Popen

    return Popen(command, env=env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def stop(process: Piped) -> None:
    with suppress(OSError):
        process.kill()
        process.wait()
    for stream in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            stream.close()


class _Spawned:
    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        (its_input, ours_to_write), (ours_to_read, its_output) = os.pipe(), os.pipe()
        streams = [
            (os.POSIX_SPAWN_DUP2, its_input, 0),
            (os.POSIX_SPAWN_DUP2, its_output, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        self.stdin: IO[bytes] | None = os.fdopen(ours_to_write, "wb")
        self.stdout: IO[bytes] | None = os.fdopen(ours_to_read, "rb")
        self._status: int | None = None
        try:
            self._pid = os.posix_spawnp(command[0], command, env, file_actions=streams)
        except OSError:
            self.stdin.close()
            self.stdout.close()
            raise
        finally:
            os.close(its_input)
            os.close(its_output)

    def wait(self) -> int:
        if self._status is None:
            try:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            except ChildProcessError:  # whoever started this process ignores SIGCHLD, so the status is lost
                self._status = 1
        return self._status

    def kill(self) -> None:
        if self._status is None:  # afterwards the number may be another process's
            os.kill(self._pid, _SIGKILL)
