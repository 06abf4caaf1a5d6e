"""Which version of each contract is live, by the setting `deployed`."""

from sentry.settings import Live, Settings
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract
from sentry.workspace.tree import is_within, join


class Deployed:
    """None stands for the base."""

    def __init__(self, settings: Settings, program: Program) -> None:
        table, self._program = settings.deployed, program
        self._default = None if isinstance(table, tuple) else table
        self._by_name = dict(table) if isinstance(table, tuple) else {}
        self._paths = {scope: join(settings.home, scope.replace("\\", "/")) for scope in self._by_name}
        self.refs: list[Live | None] = list(dict.fromkeys([self._default, *self._by_name.values()]))

    def is_at(self, ref: Live | None, contract: Contract) -> bool:
        """Its name decides, or else the longest path that holds it."""
        around = (scope for scope, path in self._paths.items() if is_within(contract.file.path, path))
        nearest = max(around, key=lambda scope: len(self._paths[scope]), default=None)
        scope = contract.name if contract.name in self._by_name else nearest
        return ref == (self._default if scope is None else self._by_name[scope])

    def unknown_scopes(self) -> list[str]:
        own = self._program.own_files
        unmatched = (scope for scope, path in self._paths.items() if not any(is_within(each, path) for each in own))
        return [scope for scope in unmatched if scope not in self._program.index.definers]
