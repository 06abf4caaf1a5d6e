"""Findings and reports built by hand, for what comes after the rules."""

from sentry.findings import Finding, Location, Severity, Site, Step, Subject, Tier
from sentry.results import Report, Result
from sentry.support.sources import UnreadableError
from tests.support.contracts import REENTRANT

RULE = "reentrancy/state_after_call"


class Files(dict):
    def read(self, path):
        if path not in self:
            raise UnreadableError("no such file")
        return self[path].encode()

    def is_file(self, path):
        return path in self


def finding(path="Vault.sol", sites=None, **changes):
    """`sites` maps fingerprints to lines."""
    fields = {
        "rule": RULE,
        "severity": Severity.HIGH,
        "tier": Tier.ALERT,
        "rank": 90,
        "message": "withdraw() pays msg.sender before it clears balances[msg.sender]",
        "label": "the caller takes control here",
        "sites": tuple(Site(Location(path, n, 22, n, 53), name) for name, n in (sites or {"call": 12}).items()),
        "evidence": (
            Step(Location(path, 11, 23, 11, 43), "read here"),
            Step(Location(path, 14, 9, 14, 33), "cleared too late"),
        ),
        "fix": "clear the balance before the call",
        "subject": Subject("Vault", "withdraw", Location(path, 10, 14, 10, 22)),
    }
    return Finding(**fields | changes)


def report(*results, source=REENTRANT, **fields):
    results = [result if isinstance(result, Result) else Result(result) for result in results]
    paths = sorted({result.path for result in results} or {"Vault.sol"})
    return Report(Files.fromkeys(paths, source), paths, [RULE], results, **fields)
