"""Get commits that a shallow checkout lacks."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from sentry.github.runner import Runner
from sentry.support.git import Git, GitError


def checkout_git(root: str, runner: Runner) -> Git:
    """The container runs as root in another user's folder. With no protocol allowed, git starts no transport."""
    return Git(root, "-c", f"safe.directory={root}", env={**_environment(runner), "GIT_ALLOW_PROTOCOL": "none"})


class Commits:
    """Fetches into a scratch repository: the checkout's configuration has no say, and root leaves no file in it."""

    def __init__(self, checkout: Git | None, scratch: str, runner: Runner, seconds: int) -> None:
        self._checkout = checkout
        self._scratch = scratch
        self._runner = runner
        self._seconds = seconds

    def holder_of(self, commit: str) -> Git:
        """A repository with the commit and its files. Raises `GitError`."""
        if self._checkout and not self._config(r"\.promisor$") and self._checkout.commit(commit):
            return self._checkout
        return self._fetched(commit, len(commit))

    def named(self, ref: str) -> tuple[Git, str]:
        """A tag, a branch or a commit as the repository has it now: a fork can name its branch like one of our tags."""
        head = self._checkout and self._checkout.commit("HEAD")
        git = self._fetched(ref.removeprefix("origin/"), len(head) if head else 40)
        if (commit := git.commit("FETCH_HEAD")) is None:
            raise GitError("it names no commit")
        return git, commit

    def of_submodule(self, address: str, commit: str) -> Git:
        """Only from this GitHub, which SSH and relative addresses mean too."""
        server, host = self._runner.server_url, urlsplit(self._runner.server_url).hostname
        if address.startswith(("./", "../")):
            address = urljoin(f"{server}/{self._runner.repository}/", address)
        address = re.sub(rf"^(?:ssh://)?git@{re.escape(host or '')}[:/]", f"{server}/", address)
        if not address.startswith(f"{server}/"):
            raise GitError("it is not on this server")
        return self._fetched(commit, len(commit), [address])

    def _fetched(self, commit: str, digits: int, urls: Sequence[str] = ()) -> Git:
        env = {**_environment(self._runner), "GIT_ALLOW_PROTOCOL": "https:http:file"}
        if self._runner.token:
            # In the environment, not on the command line or on disk; and for GitHub's address only.
            env |= {
                "GIT_CONFIG_COUNT": "1",
                "GIT_CONFIG_KEY_0": f"http.{self._runner.server_url}/.extraheader",
                "GIT_CONFIG_VALUE_0": f"AUTHORIZATION: basic {self._runner.basic_credential}",
            }
        git = Git(self._scratch, "-c", "credential.helper=", env=env)
        git.run("init", "--bare", "--quiet", "--template=", f"--object-format={'sha1' if digits == 40 else 'sha256'}")
        deadline = time.monotonic() + self._seconds
        *mirrors, github = urls or self._urls()
        for url in mirrors:
            with suppress(GitError):
                return _fetch(git, url, commit, deadline)
        return _fetch(git, github, commit, deadline)

    def branch_at(self, commit: str) -> str | None:
        """The checked-out branch, if it is this repository's and was fetched at this commit."""
        origin = self._config(r"^remote\.origin\.url$").lower().removesuffix(".git")
        ours = origin.replace(":", "/").endswith(f"/{self._runner.repository.lower()}")
        if not (ours and self._checkout and (branch := self._checkout.branch())):
            return None
        return branch if self._checkout.commit(branch.replace("/heads/", "/remotes/origin/", 1)) == commit else None

    def _urls(self) -> list[str]:
        """A self-hosted runner may have cloned from a mirror on its own disk."""
        origin = self._config(r"^remote\.origin\.url$").partition(" ")[2]
        mirror = [origin] if origin.startswith(("/", "file://")) else []
        return [*mirror, f"{self._runner.server_url}/{self._runner.repository}"]

    def _config(self, pattern: str) -> str:
        try:
            return self._checkout.run("config", "--get-regexp", pattern).strip() if self._checkout else ""
        except GitError:
            return ""


def _fetch(git: Git, url: str, commit: str, deadline: float) -> Git:
    options = ("--quiet", "--depth=1", "--no-tags", "--no-auto-gc", "--no-recurse-submodules")
    git.run("fetch", *options, "--", url, commit, timeout=max(1, deadline - time.monotonic()))
    return git


def _environment(runner: Runner) -> dict[str, str]:
    """Certificates and proxies carry over; other git settings and the Action's inputs do not."""
    env = {k: v for k, v in runner.env.items() if k.startswith("GIT_SSL_") or not k.startswith(("GIT_", "INPUT_"))}
    return env | {"GIT_CONFIG_GLOBAL": os.devnull}
