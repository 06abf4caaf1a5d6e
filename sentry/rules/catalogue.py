"""Every kind of finding, by rule id."""

from typing import NamedTuple

from sentry.findings import Severity, Tier


class Kind(NamedTuple):
    id: str  # class/kind
    title: str
    severity: Severity  # the usual one; each finding has its own
    tier: Tier  # the usual one
    default_on: bool = True


KINDS: dict[str, Kind] = {
    kind.id: kind
    for kind in (
        Kind("reentrancy/state_after_call", "State is written after an external call", Severity.HIGH, Tier.ALERT),
        Kind("access_control/missing_check", "Anyone can change privileged state", Severity.HIGH, Tier.ALERT),
        Kind("unchecked_external_call/erc20_return", "A token's result is ignored", Severity.MEDIUM, Tier.ALERT),
    )
}
