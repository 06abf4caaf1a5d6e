"""Programs written against 0.1.0 import these modules by their old names."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "sentry.collector": "sentry.support.collector",
    "sentry.detect": "sentry.engine.detect",
    "sentry.errors": "sentry.support.errors",
    "sentry.extras": "sentry.support.extras",
    "sentry.git": "sentry.support.git",
    "sentry.lazy": "sentry.support.lazy",
    "sentry.leaks": "sentry.audit.leaks",
    "sentry.output": "sentry.support.output",
    "sentry.proofs": "sentry.results",
    "sentry.records": "sentry.support.records",
    "sentry.rule_names": "sentry.rules.names",
    "sentry.skills": "sentry.rules.skills",
    "sentry.sources": "sentry.support.sources",
    "sentry.terminal": "sentry.support.terminal",
    "sentry.thresholds": "sentry.trace.thresholds",
    "sentry.workers": "sentry.engine.workers",
}


class MovedModules:
    """An old name gives the very same module, so that its classes and exceptions are the ones in use."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
