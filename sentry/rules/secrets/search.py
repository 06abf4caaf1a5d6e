"""The `secrets` class: which files are searched, and the findings in them."""

import re
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256

from sentry.findings import Finding, Location, Severity, Site, Step, Subject, Tier
from sentry.rules.catalogue import KINDS
from sentry.rules.engine.fingerprints import digest
from sentry.rules.secrets.masking import Masked, redact
from sentry.rules.secrets.secret import Secret
from sentry.support.lazy import pattern
from sentry.workspace.layout import BUILD, DEPENDENCY, EXCLUDED, Layout, is_named_as_test

CLASS = "secrets"
_LEAK_PLACE = pattern(r"(?i)(?:^|/)\.(?:env|secret)[^/]*$|\.(?:env|toml|[cm]?[jt]s|json|ya?ml|sh|py|md)$")
_LOCK_FILE = pattern(r"(?:\.lock|-lock\.(?:json|yaml))$")
_RUN_RECORDS = pattern(r"(?:^|/)(?:broadcast|cache)/")  # Foundry writes RPC addresses there
_RANKS = {"high": 95.0, "medium": 75.0, "low": 55.0}


def is_secret_rule(rule: str) -> bool:
    return rule.startswith(f"{CLASS}/")


def is_leak_place(path: str) -> bool:
    """Plainly not Solidity, so that naming it asks for this search only."""
    name = path.rpartition("/")[2]
    return (name.startswith(".") or not name.endswith(".sol")) and bool(_LEAK_PLACE.search(path))


def is_searched(path: str, layout: Layout) -> bool:
    """Tests, scripts and hidden folders are where keys leak. Other people's code and compiler output are not."""
    role = layout.skipped_as(path)
    if role == DEPENDENCY:
        visible = "/".join(name.lstrip(".") for name in path.split("/"))
        role = layout.skipped_as(visible) if not re.search(r"(?:^|/)\.(?:yarn|deps|venv)/", path) else role
    if role == BUILD:
        return bool(_RUN_RECORDS.search(path))
    return role not in (DEPENDENCY, EXCLUDED) and not _LOCK_FILE.search(path)


def search(files: Masked, paths: Sequence[str], rules: Collection[str]) -> Iterator[Finding]:
    for path in files.suspects(paths):
        text, secrets = files.scanned(path)
        line, counted = 1, 0
        for secret in secrets:
            line += text.count("\n", counted, secret.start)
            counted = secret.start
            if f"{CLASS}/{secret.kind}" in rules:
                yield _finding(secret, text[secret.start : secret.end], _location(path, text, secret, line))


def _location(path: str, text: str, secret: Secret, line: int) -> Location:
    columns = [offset - text.rfind("\n", 0, offset) for offset in (secret.start, secret.end)]
    return Location(path, line, columns[0], line + text.count("\n", secret.start, secret.end), columns[1])


def _finding(secret: Secret, value: str, location: Location) -> Finding:
    rule, name = f"{CLASS}/{secret.kind}", redact(secret.name)[:60]
    # Sixteen bits tell a new value from the old one. They cannot give the value back, or confirm a guess at it.
    hint = sha256(" ".join(value.lower().split()).encode()).hexdigest()[:4]
    # Tests make up accounts for a local chain. The secrets hook still blocks a medium one.
    is_for_tests = secret.kind != "api_token" and is_named_as_test(location.path) and ".env" not in location.path
    severity = Severity.MEDIUM if is_for_tests and secret.severity is Severity.HIGH else secret.severity
    return Finding(
        rule,
        severity,
        Tier.LEAD if secret.lead else Tier.ALERT,
        _RANKS[severity] - 50 * secret.lead,
        f"{name} is given {secret.what}" if name else f"{location.path.rpartition('/')[2]} holds {secret.what}",
        label := "anyone who can read this file can use it",
        (Site(location, digest(rule, name, hint)),),
        (Step(location, label),),
        KINDS[rule].fix,
        Subject("", "", location),
        facts={"name": name},
        rejected=secret.public,
    )
