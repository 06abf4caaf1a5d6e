"""The settings that rules read."""

from sentry.support.records import Record


class Thresholds(Record):
    max_function_lines: int = 60
    min_checks: int = 2
    banned_calls: tuple[str, ...] = ("selfdestruct", "delegatecall", "tx.origin")
    tokens: str = "standard"
    chains: tuple[str, ...] = ()


DEFAULT_THRESHOLDS = Thresholds()
