"""Tokens that show their issuer, and random strings under a name that says they are secret."""

import re
from collections.abc import Iterator

from sentry.findings import Severity
from sentry.rules.secrets.secret import Secret, entropy, looks_drawn, names_no_secret, words_of
from sentry.support.lazy import pattern

LEAST_ENTROPY = 3.8  # bits for each character

# Text that must be present in lower case, the pattern, and what it finds. A pattern is compiled only when needed.
_CREDENTIALS = (
    # A signed address shows the key's id by design.
    (("akia", "asia"), r"(?<!Credential=)(?<!AWSAccessKeyId=)\b((?:AKIA|ASIA)[A-Z2-7]{16})\b", "an AWS access key"),
    (
        ("secret_access_key", "secretaccesskey", "aws_secret"),
        r"(?i:secret_?access_?key|aws_secret(?:_key)?)\W{1,6}?([A-Za-z0-9/+]{40})(?![\w/+])",
        "an AWS secret key",
    ),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\b(gh[pousr]_[A-Za-z0-9]{36,251})\b", "a GitHub token"),
    (("github_pat_",), r"\b(github_pat_\w{82})\b", "a GitHub token"),
)
# A provider's domain, and what lies between it and the key.
_RPC = {
    "infura.io": r"(?:/ws)?/v3/",
    "alchemy.com": r"(?:/nft)?/v\d/",
    "alchemyapi.io": r"(?:/ws)?/(?:v2|jsonrpc)/",
    "quiknode.pro": r"/",
    "rpc.ankr.com": r"/[\w-]+/(?:ws/)?",
    "blastapi.io": r"/",
    "chainstack.com": r"/(?:ws/)?",
    "p2pify.com": r"/(?:ws/)?",
    "drpc.org": r"/\w+\?(?:network=[\w-]+&)?dkey=",
    "getblock.io": r"/",
    "gateway.tenderly.co": r"/",
    "nodereal.io": r"(?:/ws)?/v1/",
}
_SECRET_WORDS = ("secret", "token", "passw", "apikey", "api_key", "api-key", "_key", "credential")
_VALUE = r""" *+["'`]?([A-Za-z0-9+/_-]{20,200}+={0,2})(?=["'`]|[ \t]*+(?:\n|#|\Z))"""
_ASSIGNED = [pattern(sign + _VALUE) for sign in "=:"]  # apart, because a literal start is searched for much faster
_NAME_BEFORE = pattern(r"""([\w$-]+)["']? *:?\Z""")
_SECRET_NAME = pattern(r"(?:secret|token|password|passwd|passphrase|credentials?|api ?key|(?:access|auth) key)$")
_LONGEST_NAME = 80


def tokens(text: str, lowered: bytes) -> Iterator[Secret]:
    for marks, form, what in _CREDENTIALS:
        if any(mark.encode() in lowered for mark in marks):
            yield from _matches(form, text, what, Severity.HIGH)
    for domain, path in _RPC.items() if b"://" in lowered else ():
        if domain in text:
            form = rf"{re.escape(domain)}{path}([\w-]{{20,}})"
            yield from _matches(form, text, f"an RPC address at {domain} with its key", Severity.MEDIUM)


def _matches(form: str, text: str, what: str, severity: Severity) -> Iterator[Secret]:
    for found in re.finditer(form, text):
        if looks_drawn(found[1]) and not _is_words(found[1]):
            yield Secret("api_token", *found.span(1), what, severity)


def high_entropy(text: str, lowered: bytes) -> Iterator[Secret]:
    if not any(word.encode() in lowered for word in _SECRET_WORDS):
        return
    for found in (found for each in _ASSIGNED for found in each.finditer(text)):
        value = found[1]
        if value.startswith("0x") or _is_words(value) or not re.search(r"\d", value):
            continue
        before = _NAME_BEFORE.search(text, max(0, found.start() - _LONGEST_NAME), found.start())
        words = words_of(name := before[1] if before else "")
        named = _SECRET_NAME.search(" ".join(words)) or "secret" in words
        if named and not names_no_secret(words) and entropy(value) >= LEAST_ENTROPY and looks_drawn(value):
            yield Secret("high_entropy", *found.span(1), "a random-looking value", Severity.LOW, name, lead=True)


def _is_words(value: str) -> bool:
    """Such as INSERT_V3_KEY_HERE or a folder's name."""
    parts = re.split(r"[_/-]", value)
    return len(parts) > 1 and all(re.fullmatch(r"(?:[A-Z]*|[A-Z]?[a-z]+)\d{0,3}", part) for part in parts)
