"""The versions of a project that an audit has loaded. Each owns its program and what is cached about it."""

from collections.abc import Callable, Collection, Sequence

from sentry.audit.select import Selection
from sentry.flow.trace.deployment import Flow
from sentry.rules.engine.cache import Cache
from sentry.rules.engine.detect import Sieve
from sentry.rules.secrets.masking import Masked
from sentry.rules.secrets.search import is_secret_rule
from sentry.settings import Settings
from sentry.solidity.program.links import Relinked, dependencies_of, relinked
from sentry.solidity.program.project import Program
from sentry.support.lazy import cached_property
from sentry.support.terminal import Warn
from sentry.workspace.base import Base
from sentry.workspace.changes import steers_imports
from sentry.workspace.layout import Layout
from sentry.workspace.pins import is_manifest
from sentry.workspace.submodules import Mounted, Submodules
from sentry.workspace.tree import Tree, is_contract, is_within


class Version:
    program: Program
    project: set[str]  # its production contracts
    cache: Cache | None = None
    flow: Flow | None = None  # what the rules have traced, if a later stage can use it

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.masked = Masked(tree)

    def owning(self, paths: set[str]) -> "Version":
        """With these dependencies taken for the project's own code, which is all that the rules judge."""
        version = Version(self.tree)
        version.project = self.project | paths
        version.program = Program(self.tree, version.project, self.program.resolver)
        return version


class Head(Version):
    """The version that is audited, and how much of it."""

    settings: Settings
    rules: list[str]
    warn: Warn
    paths: Sequence[str]  # as the user named them
    layout_of: Callable[[Tree], Layout]  # by the settings that judge this audit
    find_version: Callable[[str], Base]  # of a git ref; raises `GitError`
    submodules_since: Callable[[Base], Submodules]
    targets: Sequence[str] = ()  # the contracts to audit
    searched: Collection[str] = ()  # the files to search for secrets
    named: Collection[str] = ()  # among `searched`: those that the report lists even if they hold nothing
    affected: Collection[str] = ()  # with a base: the contracts and searched files that the change can have touched
    within: Collection[str] | None = None  # if given, only the contracts in these files are judged
    is_compared = False
    sieve: Sieve | None = None

    def __init__(self, tree: Tree, selection: Selection, program: Program) -> None:
        super().__init__(tree)
        self.selection, self.project, self.program = selection, selection.project, program

    @property
    def code_rules(self) -> list[str]:
        return [rule for rule in self.rules if not is_secret_rule(rule)]


class Earlier(Version):
    """A version that the head is compared with. Nothing of it is read until a stage asks."""

    def __init__(self, source: Base, head: Head, submodules: Submodules | None = None) -> None:
        self._submodules = submodules or head.submodules_since(source)
        # Real code is never compared with a model of it.
        self._mounts = {path: tree for path, tree in self._submodules.old.items() if head.tree.list_folder(path)}
        super().__init__(
            Mounted(source.tree, self._mounts) if source.tree and self._mounts else source.tree or head.tree
        )
        self.is_known = source.tree is not None  # if not, only `changed` says anything
        self.source, self._head = source, head
        self.name, self.in_full = source.name, source.in_full
        self.others = [Earlier(other, head) for other in source.others]
        self.ancestor = Earlier(source.ancestor, head) if source.ancestor else None

    @cached_property
    def _edited(self) -> set[str]:
        return set(filter(is_contract, self.source.changed))

    @cached_property
    def links(self) -> Relinked:
        left, come = self._swapped() if self.is_known and self._edited else (set(), set())
        if self.is_known and (come or self._may_link_elsewhere):
            return relinked(self.program, self._head.program, self.moved_submodules, left, come)
        return Relinked(set(), set(), set())

    def _swapped(self) -> tuple[set[str], set[str]]:
        """The committed dependencies that the edited files no longer import, and those that they now do."""
        was, now = (
            {
                each
                for path in self._edited & version.project
                for each in dependencies_of(version.program, path)
                if each in version.tree.files
            }
            for version in (self, self._head)
        )
        return was - now, now - was

    @cached_property
    def with_dependencies(self) -> tuple[Version, Version]:
        """This version and the head, each owning the dependencies in which they differ."""
        old, new = self.owning(self.links.old), self._head.owning(self.links.new)
        old.program.successor = new.program
        return old, new

    @cached_property
    def _may_link_elsewhere(self) -> bool:
        outside = any(map(is_manifest, self.source.changed)) or self.moved_submodules
        return bool(outside) or self.steers_imports or not self._edited <= self._head.project

    @cached_property
    def changed(self) -> set[str]:
        """The contracts that differ from the head's, those of dependencies included."""
        return self._edited | self.links.old | self.links.new

    @property
    def relinked(self) -> set[str]:
        """The project's files whose imports now lead to other code outside it."""
        return self.links.importers

    @cached_property
    def affected(self) -> set[str]:
        """The changed contracts, and the project's contracts whose findings they can alter."""
        head, altered = self._head, self.changed | self.relinked
        if not self.is_known or not (altered or self.steers_imports):
            return altered
        steered = {path.rpartition("/")[0] for path in self.source.changed if steers_imports(path)}
        if "" in steered:
            return altered | head.project
        altered |= {path for folder in steered for path in head.project if is_within(path, folder)}
        affected = altered | head.program.index.affected_by(altered)
        # What a deleted file was tied to shows only here.
        if deleted := self._edited.difference(head.tree.files):
            affected |= self.program.index.affected_by(deleted)
        return affected

    @property
    def imports_differ(self) -> bool:
        """Whether any import of the project's is written otherwise, or leads to other code outside it."""
        old, new = self.program.index, self._head.program.index
        edited = self._edited & self._head.project
        return bool(self.relinked) or any(old.outline(path).imports != new.outline(path).imports for path in edited)

    @property
    def steers_imports(self) -> bool:
        return any(map(steers_imports, self.source.changed))

    def holds(self, path: str) -> bool:
        """Whether git has this version's file. Any other is read from the disk, which has the head's."""
        is_unknown = any(is_within(path, folder) for folder in self._submodules.unknown)
        return path in self.tree.files or (not is_unknown and any(is_within(path, folder) for folder in self._mounts))

    @property
    def moved_submodules(self) -> set[str]:
        return {*self._submodules.unknown, *self._submodules.old}

    @cached_property
    def project(self) -> set[str]:  # type: ignore[override]
        return project_in(self.tree, self._head.layout_of(self.tree), self._head.project)

    @cached_property
    def program(self) -> Program:  # type: ignore[override]
        head = self._head.program
        is_alike = self.project == head.own_files and not self._may_link_elsewhere
        program = head.revised(self.tree, self._edited) if is_alike else Program(self.tree, self.project)
        program.successor = head
        return program

    @property
    def cache(self) -> Cache | None:  # type: ignore[override]
        """None if the head's imports may tell what a name means here, since the cache knows one version at a time."""
        old, new = self.program.index, self._head.program.index
        edited = self._edited & self.project & self._head.project
        is_same = all(old.outline(path).directives == new.outline(path).directives for path in edited)
        return self._head.cache if is_same and not self.relinked else None


def project_in(tree: Tree, layout: Layout, in_head: Collection[str]) -> set[str]:
    """An earlier version's production contracts."""
    return {path for path in tree.files if is_contract(path) and (path in in_head or not layout.skipped_as(path))}
