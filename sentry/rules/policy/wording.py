"""A rule, written out."""

import json
from collections.abc import Sequence

from sentry.findings import Severity
from sentry.rules.names import check_name
from sentry.rules.policy.model import Policy
from sentry.rules.skills import skill_of
from sentry.support.terminal import printable


def as_toml(policy: Policy) -> str:
    """JSON's strings and lists are TOML's too."""
    where = {("except" if part == "excepted" else part): value for part, value in policy.where._asdict().items()}
    keys: dict[str, list[str]] = {
        f"where.{k}": [] if value is True else list(value) for k, value in where.items() if value
    }
    for demand in policy.demands:
        keys.setdefault(f"{'forbid' if demand.is_forbidden else 'require'}.{demand.fact}", []).extend(demand.names)
    values: dict[str, object] = {"id": policy.name, "message": policy.message}
    values |= {} if policy.severity is Severity.MEDIUM else {"severity": policy.severity}
    values |= {key: names if len(names) > 1 else names[0] if names else True for key, names in keys.items()}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return "\n".join(["[[rule]]", *map(printable, lines)])


def policy_text(rule: str, policies: Sequence[Policy]) -> str:
    """What `explain` shows. Raises `UsageError` for an id that the settings lack."""
    check_name(rule, [policy.id for policy in policies])
    (policy,) = [policy for policy in policies if policy.id == rule]
    stated = "\n".join(f"    {line}" for line in as_toml(policy).split("\n"))
    return f"# {rule}\n\n{stated}\n\n{skill_of('policy').partition(chr(10))[2].strip()}"
