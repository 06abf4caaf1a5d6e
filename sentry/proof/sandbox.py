"""Where compilers and tests run: always with no inherited environment and with limits, and isolated where possible."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory

from sentry.proof import process
from sentry.proof.process import Finished, LimitError

DOCKER_IMAGE = "node:22-slim"  # any image with a shell, glibc and, for an npm compiler, Node.js
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/nix/store")
_PROBE_SECONDS = 20
# The data limit, unlike one on address space, lets WebAssembly reserve its guard pages. macOS refuses it.
_LIMITED = 'ulimit -d "$1" 2>/dev/null; ulimit -f "$2"; ulimit -c 0; shift 2; exec /usr/bin/env -i "$@"'


@dataclass(frozen=True)
class Sandbox:
    kind: str = "none"  # bubblewrap, docker or none
    program: str = ""
    tools: tuple[str, ...] = ()  # what can be read inside, besides the system's own programs
    seconds: float = 120
    memory: int = 4 * 2**30
    output: int = process.MOST_OUTPUT

    @property
    def isolates(self) -> bool:
        return self.kind != "none"

    def run(self, command: Sequence[str], folder: str, given: str = "") -> Finished:
        """Only `folder` can be written. Raises `LimitError`."""
        limits = str(self.memory // 1024), str(self.output // 512)
        # Without a HOME, forge would look the real one up and read the user's global settings.
        inner = ["/bin/sh", "-c", _LIMITED, "sh", *limits, f"HOME={folder}", *command]
        if self.kind == "docker":
            return self._in_docker(inner, folder, given)
        outer = self._bubblewrap(folder) if self.isolates else []
        return process.run([*outer, *inner], folder, {}, self.seconds, given, self.output)

    def _bubblewrap(self, folder: str) -> list[str]:
        command = [self.program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        for path in (*_SYSTEM, *self.tools):
            command += ["--ro-bind-try", path, path]
        command += ["--proc", "/proc", "--dev", "/dev", "--bind", folder, folder, "--chdir", folder]
        return [*command, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]

    def _in_docker(self, inner: Sequence[str], folder: str, given: str) -> Finished:
        name = f"sol-sentry-{os.urandom(6).hex()}"
        command = [self.program, "run", "--rm", "--interactive", "--pull=never", f"--name={name}", "--network=none"]
        command += ["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=512"]
        command += [f"--memory={self.memory}", f"--user={os.getuid()}:{os.getgid()}", "--entrypoint="]
        command += [f"--volume={path}:{path}:ro" for path in self.tools]
        command += [f"--volume={folder}:{folder}", f"--workdir={folder}", DOCKER_IMAGE, *inner]
        try:
            return process.run(command, folder, os.environ, self.seconds, given, self.output)
        except (LimitError, KeyboardInterrupt):
            # A container outlives its client.
            process.run([self.program, "rm", "--force", name], folder, os.environ, _PROBE_SECONDS)
            raise


def find_sandbox(probe: Sequence[str], tools: Sequence[str], seconds: float) -> Sandbox:
    """The first kind in which `probe` runs. Both are often installed and not allowed to work."""
    plain = Sandbox(tools=tuple(tools), seconds=seconds)
    for kind, name in (("bubblewrap", "bwrap"), ("docker", "docker")):
        if program := shutil.which(name):
            sandbox = replace(plain, kind=kind, program=os.path.abspath(program))
            if _works(replace(sandbox, seconds=_PROBE_SECONDS), probe):
                return sandbox
    return plain


def _works(sandbox: Sandbox, probe: Sequence[str]) -> bool:
    with scratch() as folder:
        try:
            return sandbox.run(probe, os.path.realpath(folder)).status == 0
        except (LimitError, OSError):
            return False


def scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="sol-sentry-", ignore_cleanup_errors=True)
