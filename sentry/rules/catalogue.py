"""Every kind of finding, by rule id."""

from importlib import import_module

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
    "consistency",
    "upgrade_safety",
    "regression",
    "secrets",
    "invariants",
)

for _name in CLASSES:
    import_module(f"sentry.rules.{_name}")

KINDS: dict[str, Kind] = {kind.id: kind for name in CLASSES for kind in DECLARED if kind.id.startswith(name + "/")}

__all__ = ["KINDS", "Kind"]
