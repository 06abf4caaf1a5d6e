"""Every secret in a text."""

from sentry.rules.secrets.phrases import phrases
from sentry.rules.secrets.private_keys import private_keys
from sentry.rules.secrets.secret import Secret
from sentry.rules.secrets.tokens import high_entropy, tokens


def scan(text: str, path: str = "") -> list[Secret]:
    """In order. Where two overlap, the more specific kind stands."""
    plain = text.encode("ascii", "replace")  # a byte for each character, which is searched much faster
    lowered = plain.lower()
    found = [*tokens(text, lowered), *private_keys(text, plain, path), *phrases(text, plain)]
    starts = {secret.start for secret in found}
    found += [secret for secret in high_entropy(text, lowered) if secret.start not in starts]
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda each: each.start):
        if not kept or secret.end > kept[-1].end:
            kept.append(secret)
    return kept
