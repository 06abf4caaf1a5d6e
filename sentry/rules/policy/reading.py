"""From the `[[rule]]` tables of the settings file to rules."""

import re
from collections.abc import Collection, Iterator, Mapping

from sentry.findings import Severity
from sentry.rules.names import POLICY_NAME
from sentry.rules.policy.model import NAMED, Demand, Fact, Names, Policy, Where
from sentry.support.errors import UsageError, nearest

MAX_RULES = 500
_LONGEST_NAME, _MOST_NAMES, _LONGEST_MESSAGE = 200, 200, 1000
_NAME = re.compile(r"[\w$*]+(?:\.[\w$*]+)*", re.ASCII)
_PICKS = {key: key for key in ("contract", "function", "writes", "calls", "role")} | {"except": "excepted"}
_MAY_BE_ANY = (Fact.CALLER, Fact.ROLE, Fact.LOCK, Fact.PAUSE, Fact.PAYS, Fact.EMITS)
_ONE_OF = (Fact.CALLER, Fact.ROLE, Fact.ONLY)  # for the others, a list asks for each


def read_policies(tables: object, path: str) -> tuple[Policy, ...]:
    if not isinstance(tables, list):
        raise UsageError(f"{path}: each rule starts with [[rule]], in double brackets")
    if len(tables) > MAX_RULES:
        raise UsageError(f"{path}: more than the limit of {MAX_RULES} rules")
    policies: dict[str, Policy] = {}
    for number, table in enumerate(tables, 1):
        name = table.get("id") if isinstance(table, dict) else None
        if not (isinstance(name, str) and POLICY_NAME.fullmatch(name)):
            raise UsageError(f'{path}: rule {number} needs an id of letters, digits, - and _, such as "settle-first"')
        if name in policies:
            raise UsageError(f"{path}: two rules have the id '{name}'")
        try:
            policies[name] = _policy(name, table)
        except UsageError as error:
            raise UsageError(f"{path}: rule '{name}': {error}") from None
    return tuple(policies.values())


def _policy(name: str, written: object) -> Policy:
    table = _table(written, "", ("id", "message", "severity", "where", "require", "forbid"))
    message, severity = table.get("message"), str(table.get("severity", "medium")).strip().lower()
    if not (isinstance(message, str) and 0 < len(message.strip()) <= _LONGEST_MESSAGE):
        raise UsageError(f"it needs a message, of at most {_LONGEST_MESSAGE:,} characters")
    if severity not in list(Severity):
        raise UsageError(f"severity should be high, medium or low, not {table['severity']!r}")
    demands = tuple(demand for side in ("require", "forbid") for demand in _demands(table.get(side, {}), side))
    if not demands:
        raise UsageError("it needs a `require` or a `forbid`")
    return Policy(name, " ".join(message.split()), _where(table.get("where", {})), demands, Severity(severity))


def _table(written: object, prefix: str, keys: Collection[str]) -> Mapping[str, object]:
    if not isinstance(written, dict):
        raise UsageError(f"`{prefix[:-1]}` should have keys, as in `{prefix}{next(iter(keys))} = ...`")
    table = {key.replace("_", "-"): value for key, value in written.items()}
    for key in table.keys() - set(keys):
        raise UsageError(f"unknown key '{prefix}{key}'; did you mean '{prefix}{nearest(key.lower(), keys)}'?")
    return table


def _where(written: object) -> Where:
    table = _table(written, "where.", (*_PICKS, "pays"))
    if table.get("pays", True) is not True:
        raise UsageError("where.pays can only be true")
    names = {part: _names(table[key], f"where.{key}") for key, part in _PICKS.items() if key in table}
    return Where(**names, pays="pays" in table)


def _demands(written: object, side: str) -> Iterator[Demand]:
    facts = [fact.value for fact in Fact if side == "require" or fact is not Fact.ONLY]
    for key, value in _table(written, f"{side}.", facts).items():
        fact, is_forbidden = Fact(key), side == "forbid"
        if value is True and fact in _MAY_BE_ANY:
            yield Demand(fact, (), is_forbidden)
        elif fact not in NAMED:
            raise UsageError(f"{side}.{key} can only be true")
        else:
            names = _names(value, f"{side}.{key}")
            groups = [names] if fact in _ONE_OF else [(name,) for name in names]
            yield from (Demand(fact, group, is_forbidden) for group in groups)


def _names(value: object, key: str) -> Names:
    given = value if isinstance(value, list) else [value]
    names = tuple(each.strip().removesuffix("()") for each in given if isinstance(each, str))
    if len(names) > _MOST_NAMES or any(len(name) > _LONGEST_NAME for name in names):
        raise UsageError(f"{key} is past the limit of {_MOST_NAMES} names of {_LONGEST_NAME} characters")
    if not names or len(names) != len(given) or not all(map(_NAME.fullmatch, names)):
        raise UsageError(f"{key} should be a name in quotes, or a list of them, not {str(value)[:80]!r}")
    return names
