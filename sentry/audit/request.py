"""What to audit, and how."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from sentry.audit.select import Selection
from sentry.audit.suppress.approval import NOT_NEEDED, Approval
from sentry.audit.suppress.baseline import Entry
from sentry.rules.engine.cache import Cache
from sentry.settings import Settings
from sentry.solidity.program.project import Program
from sentry.support.git import Git
from sentry.support.records import Record
from sentry.support.sources import Sources
from sentry.support.terminal import Warn
from sentry.workspace.base import Base
from sentry.workspace.disk import Disk
from sentry.workspace.submodules import Fetch
from sentry.workspace.tree import Tree

if TYPE_CHECKING:
    from sentry.review.plan import Plan

Progress = Callable[[int, int], None]  # files done, files in all


class Request(Record):
    disk: Disk
    tree: Tree  # what is audited: the disk, the index or a commit
    paths: Sequence[str]
    settings: Settings
    warn: Warn
    baseline: Sequence[Entry] = ()
    base: Base | None = None
    trusted: Sources | None = None  # where the project's layout is read from, if not from `tree`
    whole: bool = False  # with a base: audit the files that the change cannot have touched too
    reach_outside: bool = False  # with a base: audit affected files that lie outside `paths` too
    find_fixed: bool = True  # without it, the base is audited only for what the report shows
    only: Collection[str] | None = None  # of the files under `paths`, audit just these
    progress: Progress | None = None
    review: "Plan | None" = None
    cache: Cache | None = None
    program: Program | None = None  # of `tree`, where that is loaded already
    selection: Selection | None = None  # what `choose` gives, where that is known already
    find_commit: Callable[[str], tuple[Git, str]] | None = None  # of a ref, where the checkout may lack it
    notes: Sequence[str] = ()  # for the report
    fetch_submodule: Fetch | None = None
    approval: Approval = NOT_NEEDED
