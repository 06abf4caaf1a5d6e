"""Every secret in a text."""

from sentry.secrets.phrases import phrases
from sentry.secrets.private_keys import private_keys
from sentry.secrets.secret import Secret
from sentry.secrets.tokens import high_entropy, tokens


def scan(text: str, path: str = "") -> list[Secret]:
    """In order. Where two overlap, the more specific kind stands."""
    lowered = text.lower()
    found = [*tokens(text, lowered), *private_keys(text, path), *phrases(text)]
    starts = {secret.start for secret in found}
    found += [secret for secret in high_entropy(text, lowered) if secret.start not in starts]
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda each: each.start):
        if not kept or secret.end > kept[-1].end:
            kept.append(secret)
    return kept
