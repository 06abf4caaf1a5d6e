"""Which files a save can have changed the findings of."""

from collections.abc import Collection

from sentry.flow.contexts import judged_with
from sentry.program.project import Program
from sentry.sources import Sources
from sentry.workspace.tree import is_contract


class Ties:
    """How the files of one version of the project depend on each other."""

    def __init__(self, sources: Sources, project: Collection[str], earlier: "Ties | None" = None) -> None:
        self._program = Program(sources, project)
        self._index = index = self._program.index
        if earlier:
            index.adopt(earlier._index)
        # Read now, while the files are as this version has them.
        self._shape = index.importers, index.heirs, index.definers

    def reach(self, changed: set[str], before: "Ties") -> set[str]:
        contracts = set(filter(is_contract, changed))
        affected = self._index.affected_by(contracts)
        if self._shape != before._shape or not contracts:
            return changed | affected | before._index.affected_by(contracts)
        # Most saves change only function bodies. A base or a library then needs another look only if it is judged as
        # part of a contract that depends on them.
        stale = changed | self._index.dependents(contracts)
        return stale | {path for path in affected - stale if not stale.isdisjoint(judged_with(self._program, path))}

    def load(self) -> None:
        """A large audit runs in other processes, so this one has parsed nothing yet."""
        for path in self._program.own_files:
            self._program.file(path)
