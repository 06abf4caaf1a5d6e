"""Work out what an event asks to have audited, and against what."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sentry.github.api import Api
from sentry.github.commits import Commits
from sentry.github.endpoint import ApiError
from sentry.github.event import Event, as_commit
from sentry.github.runner import Runner
from sentry.support.errors import UsageError
from sentry.support.git import Git, GitError
from sentry.workspace.base import Base, base_at
from sentry.workspace.disk import Disk
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import Tree

# Where GitHub's lists of changed files end.
_MAX_PULL_FILES, _MAX_COMPARED_FILES = 3000, 300


class Change(NamedTuple):
    tree: Tree
    commit: str
    ref: str  # what an upload is filed under; empty when no ref is known to hold the commit
    base: Base | None
    base_commit: str | None
    fetch_head: Callable[[], Tree] | None = None  # when `tree` is a merge: the pull request's own last commit
    is_events_own: bool = True  # false when the job checked out some other commit


class ChangeFinder:
    def __init__(self, event: Event, disk: Disk, git: Git | None, commits: Commits, api: Api, runner: Runner) -> None:
        self._event = event
        self._disk = disk
        self._git = git
        self._commits = commits
        self._api = api
        self._runner = runner

    def find(self) -> Change:
        event = self._event
        checked_out = self._git.commit("HEAD") if self._git else None
        change = Change(self._disk, checked_out or event.sha, event.ref, None, event.base)
        if event.number is not None:
            change = self._for_pull_request(change, self._git.parents(checked_out) if self._git and checked_out else [])
        elif event.sha and not self._is_events_commit(change.commit):
            change = self._for_other_commit(change)
        if change.base_commit is None:
            return change
        return change._replace(base=self._base(change.base_commit, change.tree))

    def _is_events_commit(self, commit: str) -> bool:
        """For an annotated tag, the event may name the tag's own object."""
        return commit == self._event.sha or bool(self._git and self._git.commit(self._event.sha) == commit)

    def _for_other_commit(self, change: Change) -> Change:
        """An upload under the event's branch would close that branch's alerts."""
        branch = self._commits.branch_at(change.commit)
        if branch == self._event.ref:  # it has moved on since the event
            return change
        return change._replace(
            ref=branch or "", base_commit=None if branch else change.base_commit, is_events_own=False
        )

    def _for_pull_request(self, change: Change, parents: list[str]) -> Change:
        event = self._event
        pull = f"refs/pull/{event.number}"
        if change.commit == event.head:
            return change._replace(ref=f"{pull}/head", base_commit=self._merge_base())
        if len(parents) == 2 and parents[1] == event.head:
            # The event's base can be older than the one that this merge was made with.
            return change._replace(ref=f"{pull}/merge", base_commit=parents[0], fetch_head=self._head)
        if event.name == "pull_request":
            return change if change.commit == event.sha else change._replace(ref="", is_events_own=False)
        # The other events check out the base. The proposed code is read from git, and never put on disk.
        try:
            tree = self._head()
        except GitError as error:
            raise UsageError(f"cannot get the pull request's code, so nothing was audited: {error}") from error
        return Change(tree, str(event.head), f"{pull}/head", None, self._merge_base())

    def _head(self) -> Tree:
        if self._event.head is None:
            raise GitError("the event names no commit")
        return Snapshot(self._commits.holder_of(self._event.head), self._event.head, self._disk)

    def _merge_base(self) -> str | None:
        base, head = self._event.base, self._event.head
        if self._git and base and head:
            try:
                return self._git.merge_base(base, head)
            except GitError:
                pass  # a shallow checkout; GitHub knows
        try:
            return as_commit(self._compare(base, head, per_page=1)["merge_base_commit"]["sha"]) or base
        except (ApiError, LookupError, TypeError) as error:
            self._runner.warn(f"Could not find the merge base, so the base branch's tip is used: {error}.")
            return base

    def _base(self, commit: str, tree: Tree) -> Base:
        try:
            return base_at(self._commits.holder_of(commit), commit, commit[:7], self._disk, tree)
        except GitError as error:
            failure = f"could not fetch the base {commit[:7]} ({error})"
        try:
            changed = self._listed_changes(commit)
        except (ApiError, LookupError, TypeError) as error:
            self._runner.warn(f"Could not list the changed files: {error}.")
            changed = None
        return Base(commit[:7], None, set(tree.files) if changed is None else changed, failure=failure)

    def _listed_changes(self, base: str) -> set[str] | None:
        """None when the list is cut short."""
        if self._event.number is not None:
            files = list(self._api.step("pull-requests: read").pages(f"pulls/{self._event.number}/files"))
            return _names(files) if len(files) < _MAX_PULL_FILES else None
        files = self._compare(base, self._event.sha)["files"]
        return _names(files) if len(files) < _MAX_COMPARED_FILES else None

    def _compare(self, base: str | None, head: str | None, **query: int) -> Any:
        return self._api.step("contents: read").request("GET", f"compare/{base}...{head}", query)


def _names(files: Iterable[Any]) -> set[str]:
    return {name for file in files for name in (file["filename"], file.get("previous_filename")) if name}
