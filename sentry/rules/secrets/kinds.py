"""Leaked keys. They are found in text by secrets/, so these kinds have no check."""

from sentry.findings import Severity, Tier
from sentry.rules.claims import DECLARED, Kind

_MOVE = "move its funds and roles to a new {}, and keep that in a keystore; git's history keeps this one"
_REVOKE = "revoke it, and read the new one from the environment; git's history keeps this one"

DECLARED.extend(
    Kind(f"secrets/{name}", title, severity, tier, fix=fix)
    for name, title, severity, tier, fix in (
        ("private_key", "A private key is written in a file", Severity.HIGH, Tier.ALERT, _MOVE.format("key")),
        ("mnemonic", "A recovery phrase is written in a file", Severity.HIGH, Tier.ALERT, _MOVE.format("phrase")),
        ("api_token", "An AWS, GitHub or RPC key is written in a file", Severity.HIGH, Tier.ALERT, _REVOKE),
        (
            "high_entropy",
            "A random-looking value has a secret's name",
            Severity.LOW,
            Tier.LEAD,
            f"if it is real, {_REVOKE}",
        ),
    )
)
