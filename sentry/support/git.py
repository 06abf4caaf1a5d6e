"""Run git's plumbing. Nothing here touches the work tree through git, so no filter, hook or helper is started."""

import os
import signal
import weakref
from collections.abc import Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from sentry.support.errors import UsageError

_HARDENING = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "--no-replace-objects")
_STAGED = ("diff-index", "--cached", "--name-only", "--ignore-submodules=none", "HEAD", "--")
_OUTER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(UsageError):
    pass


class NoMergeBaseError(GitError):
    pass


def find_root(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent
    return folder


def stop(process: Popen[bytes]) -> None:
    with suppress(OSError), process:  # leaving closes its pipes and waits
        process.kill()


class Git:
    def __init__(self, folder: str, *options: str, env: Mapping[str, str] | None = None) -> None:
        self._folder = folder
        self._options = options
        self._command = ["git", *_HARDENING, *options]
        self._env = {**(os.environ if env is None else env), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        self._ahead: dict[tuple[int, tuple[str, ...]], Popen[bytes]] = {}  # by the process that asked

    def submodule(self, path: str) -> "Git":
        """A hook's environment names the outer repository. What is trusted there is trusted here."""
        folder = os.path.join(self._folder, path)
        options = (f"safe.directory={folder}" if each.startswith("safe.directory=") else each for each in self._options)
        return Git(folder, *options, env={name: value for name, value in self._env.items() if name not in _OUTER})

    def start(self, *args: str) -> Popen[bytes]:
        try:
            command = [*self._command, "-C", self._folder, *args]
            return Popen(command, env=self._env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}") from error

    def run(self, *args: str, timeout: float | None = None) -> str:
        try:
            process = Popen(
                [*self._command, *args],
                cwd=self._folder,
                env=self._env,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=timeout is not None,
            )
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}") from error
        with process:
            try:
                out, err = process.communicate(timeout=timeout)
            except TimeoutExpired:
                # The transport is a child of git, and would keep the pipes open.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise GitError(f"git {args[0]} got no answer in {timeout:.0f} seconds") from None
        if process.returncode:
            lines = err.decode(errors="replace").splitlines() or [f"exit status {process.returncode}"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            raise GitError(f"git {args[0]}: {cause.removeprefix('fatal: ')}")
        return os.fsdecode(out)

    def list_ahead(self, command: str, *args: str) -> None:
        """Let git work meanwhile. The next call of `records` with these arguments takes the answer."""
        process = self._ahead[os.getpid(), (command, *args)] = self.start(command, "-z", *args)
        weakref.finalize(self, stop, process)

    def records(self, command: str, *args: str) -> list[str]:
        process = self._ahead.pop((os.getpid(), (command, *args)), None) or self.start(command, "-z", *args)
        try:
            answer, status = os.fsdecode(process.stdout.read() if process.stdout else b""), process.wait()
        finally:
            stop(process)
        if status:  # a second run says why the first failed
            answer = self.run(command, "-z", *args)
        return answer.split("\0")[:-1]

    def commit(self, ref: str) -> str | None:
        try:
            return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").strip()
        except GitError:
            return None

    def parents(self, commit: str) -> list[str]:
        """Read from the commit itself, because a shallow clone hides them from every other command."""
        header = self.run("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]

    def merge_base(self, ref: str, other: str = "HEAD") -> str:
        commits = []
        for name in (ref, other):
            if (commit := self.commit(name)) is None:
                self.run("rev-parse", "--git-dir")  # raises the cause if git refuses the whole repository
                raise GitError(f"'{name}' is not a commit in this repository; in a shallow clone, fetch it first")
            commits.append(commit)
        try:
            return self.run("merge-base", *commits).strip()
        except GitError:
            cause = f"'{ref}' shares no history with {other}; run `git fetch --unshallow` if shallow"
            raise NoMergeBaseError(cause) from None

    def merge_heads(self) -> list[str]:
        """The commits that are being merged into HEAD."""
        try:
            with open(os.path.join(self._folder, self.run("rev-parse", "--git-path", "MERGE_HEAD").strip())) as file:
                return file.read().split()
        except FileNotFoundError:
            # A merge without conflicts runs pre-merge-commit before it writes that file.
            return [name.removeprefix("GITHEAD_") for name in self._env if name.startswith("GITHEAD_")]

    def pushed_before(self, tip: str, old_tip: str) -> list[str]:
        """The commits on which a push builds: the parents of its new commits that some remote already has."""
        lines = self.run("rev-list", "--boundary", "--topo-order", tip, "--not", old_tip, "--remotes", "--").split()
        return [line[1:] for line in lines if line.startswith("-")]

    def branch(self) -> str | None:
        """The full name of the branch that is checked out."""
        try:
            return self.run("symbolic-ref", "--quiet", "HEAD").strip()
        except GitError:
            return None

    def tracks(self, path: str) -> bool:
        return bool(self.records("ls-files", "--", f":(literal){path}"))

    def list_staged_ahead(self) -> None:
        self.list_ahead(*_STAGED)

    def staged(self) -> list[str]:
        """Paths that differ between the index and HEAD. Before the first commit, every path in the index."""
        try:
            return self.records(*_STAGED)
        except GitError:
            return self.records("ls-files")
