"""Which files a save can have changed the findings of."""

from collections.abc import Collection, Iterable

from sentry.flow.contexts import _deployed
from sentry.flow.deployment import Flow
from sentry.program.index import ProjectIndex
from sentry.program.project import Program
from sentry.sources import Sources
from sentry.workspace.tree import is_contract


class _Dependents(ProjectIndex):
    """Without the bases and libraries that they use."""

    def _runs_inside(self, path: str) -> Iterable[str]:
        return ()


class Ties:
    """How the files of one version of the project depend on each other."""

    def __init__(self, sources: Sources, project: Collection[str]) -> None:
        self._sources, self._project = sources, project
        self._index = index = ProjectIndex(sources, project)
        # Read now, while the files are as this version has them.
        self._shape = index.importers, index.heirs, index.definers

    def reach(self, changed: set[str], before: "Ties") -> set[str]:
        contracts = set(filter(is_contract, changed))
        affected = self._index.affected_by(contracts)
        if self._shape != before._shape or not contracts:
            return changed | affected | before._index.affected_by(contracts)
        # Most saves change only function bodies. A base or a library then needs another look only if it is judged as
        # part of a contract that depends on them.
        dependents = _Dependents(self._sources, self._project)
        dependents.importers, dependents.heirs, dependents.definers = self._shape
        stale = changed | dependents.affected_by(contracts)
        flow = Flow(Program(self._sources, self._project))
        return stale | {path for path in affected - stale if not stale.isdisjoint(_judged_with(flow, path))}

    def load(self) -> None:
        """A large audit runs in other processes, so this one has parsed nothing yet."""
        program = Program(self._sources, self._project)
        for path in self._project:
            program.file(path)


def _judged_with(flow: Flow, path: str) -> set[str]:
    if (file := flow.program.file(path)) is None:
        return set()
    heirs = (leaf for contract in file.contracts for leaf in flow.program.leaves(contract))
    return {contract.file.path for contract in (*_deployed(flow, file), *heirs)}
