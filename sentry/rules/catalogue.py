"""Every kind of finding, by rule id."""

from importlib import import_module

from sentry.findings import POLICY, Severity, Tier
from sentry.rules.claims import DECLARED, Kind

CLASSES = (
    "reentrancy",
    "access_control",
    "unchecked_external_call",
    "arithmetic_rounding",
    "integer_overflow",
    "denial_of_service",
    "oracle_integrity",
    "slippage",
    "flashloan_manipulation",
    "insecure_randomness",
    "tx_origin",
    "selfdestruct",
    "delegatecall",
    "timestamp_dependence",
    "front_running",
    "uninitialized_storage",
    "signature_replay",
    "token_handling",
    "token_accounting",
    "consistency",
    "upgrade_safety",
    "regression",
    "logic",
    "secrets",
    "invariants",
)

for _name in CLASSES:
    import_module(f"sentry.rules.{_name}")


class _Kinds(dict[str, Kind]):
    def __missing__(self, rule: str) -> Kind:
        """A team's rules are in its settings, and so in no list of ours."""
        if not rule.startswith(f"{POLICY}/"):
            raise KeyError(rule)
        return Kind(rule, "A rule of the team's is broken", Severity.MEDIUM, Tier.ALERT)


KINDS = _Kinds({kind.id: kind for name in CLASSES for kind in DECLARED if kind.id.startswith(name + "/")})

__all__ = ["KINDS", "Kind"]
