"""The `[[severity]]` tables of the settings file."""

from collections.abc import Mapping
from typing import NamedTuple

from sentry.findings import Severity
from sentry.support.errors import UsageError, nearest

_KEYS = ("level", "rules", "paths")
_MOST_TABLES = 500


class Override(NamedTuple):
    level: Severity
    rules: tuple[str, ...] = ()  # classes and kinds; none stands for all
    paths: tuple[str, ...] = ()  # patterns; likewise


def read_overrides(tables: object, path: str) -> tuple[Override, ...]:
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise UsageError(f"{path}: each severity starts with [[severity]], and has a `level` and `rules` or `paths`")
    if len(tables) > _MOST_TABLES:
        raise UsageError(f"{path}: more than the limit of {_MOST_TABLES} severities")
    return tuple(_override(table, f"{path}: severity {number}") for number, table in enumerate(tables, 1))


def _override(table: Mapping[str, object], origin: str) -> Override:
    for key in table.keys() - set(_KEYS):
        hint = f"did you mean '{nearest(key.lower(), _KEYS)}'? Other settings go above the first table"
        raise UsageError(f"{origin}: unknown key '{key}'; {hint}")
    if (level := str(table.get("level")).strip().lower()) not in list(Severity):
        raise UsageError(f'{origin} needs a level: "high", "medium" or "low"')
    rules, paths = (_texts(table[key], f"{origin}: {key}") if key in table else () for key in ("rules", "paths"))
    if not (rules or paths):
        raise UsageError(f"{origin} needs `rules`, `paths` or both")
    return Override(Severity(level), rules, paths)


def _texts(value: object, origin: str) -> tuple[str, ...]:
    given = value if isinstance(value, list) else [value]
    if not given or not all(isinstance(each, str) and each.strip() for each in given):
        raise UsageError(f"{origin} should be a text in quotes, or a list of them, not {str(value)[:80]}")
    return tuple(str(each).strip() for each in given)
