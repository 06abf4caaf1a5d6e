"""EVM private keys. Any hash has the same form, so only its use shows that 32 bytes are a key."""

import re
from collections.abc import Iterator
from typing import Literal

from sentry.findings import Severity
from sentry.secrets.public import published_by
from sentry.secrets.secret import Secret, looks_drawn, names_no_secret, words_of

Evidence = Literal["key", "maybe"] | None

_HEX = re.compile(r"[0-9a-fA-F]{64,}")
_LOOK_BACK = 240
_NAME = re.compile(r"[A-Za-z_$][\w$.-]*")
_WRAPPER = re.compile(r"u?int\d*|bytes\d*|hex|string|str|Hex|Buffer\.from|\w*\.?(?:fromhex|hexToBytes|toBytes)|BigInt")
_TAKES_A_KEY = re.compile(
    r"vm\.(?:startBroadcast|broadcast|addr|sign|signCompact|rememberKey|createWallet)|(?:.*\.)?"
    r"(?:Wallet|SigningKey|privateKeyToAccount|from_key|HDWalletProvider|accounts\.add|wallet\.add)"
)
_IN_ACCOUNTS = re.compile(r"""(?i)(?:accounts|private_?keys)["']?\s*[:=]\s*\[[^\]]*\Z""")
_BETWEEN_ITEMS = re.compile(r"""(?:[\s"'`,]|0x|(?://|#)[^\n]*\n)*+""")
_PRIVATE = re.compile(r"(?:priv(?:ate)? ?keys?|secret keys?|(?:^| )(?:pks?|pkey|sk))(?: |$)")
_HOLDERS = frozenset(
    {"deployer", "deploy", "owner", "admin", "signer", "signing", "wallet", "account", "relayer", "keeper"}
)
_KEY_FILE = re.compile(r"(?i)(?:^|[._-])(?:secrets?|(?:priv(?:ate)?)?key|pk)(?:$|[._-])")


def private_keys(text: str, file_name: str) -> Iterator[Secret]:
    name, previous = "", 0
    evidence: Evidence = None
    for found in _HEX.finditer(text):
        start, end = found.span()
        lead_in = start - 2 if text[start - 2 : start] in ("0x", "0X") else start
        if end - start != 64 or text[lead_in - 1 : lead_in].isalnum() or text[end : end + 1].isalnum():
            continue
        if len(text) < 80 and _KEY_FILE.search(file_name):
            name, evidence = "", "key"
        elif not (previous and "," in (gap := text[previous:lead_in]) and _continues_list(gap, name)):
            name, evidence = _use(text[max(0, lead_in - _LOOK_BACK) : lead_in], file_name)
        previous = end
        if evidence and looks_drawn(value := found[0].lower()):
            what = "a private key" if evidence == "key" else "what may be a private key"
            yield Secret("private_key", start, end, what, Severity.HIGH, name, evidence != "key", published_by(value))


def _continues_list(gap: str, name: str) -> bool:
    """After a function's key comes another argument, not another key."""
    return bool(_BETWEEN_ITEMS.fullmatch(gap)) and not _TAKES_A_KEY.fullmatch(name)


def _use(before: str, file_name: str) -> tuple[str, Evidence]:
    if _IN_ACCOUNTS.search(before) and "{" not in before.rpartition("[")[2]:
        return "accounts", "key"
    statement = re.split(r"[;{}\n]", re.sub(r"\[\w+\]", "", before).rstrip("\"'`[( \t\n"))[-1]
    names = [found for found in _NAME.finditer(statement) if not _WRAPPER.fullmatch(found[0])]
    if not names:
        return "", None
    name, gap = names[-1][0], statement[names[-1].end() :]
    if _TAKES_A_KEY.fullmatch(name):
        return name, None if "," in gap else "key"
    # As in sign(privateKey, DIGEST), but not envOr("PRIVATE_KEY", DEFAULT).
    if re.search(r"^\s*,|[)<>+*%&^]|[=!]=", gap):
        return "", None
    words = words_of(name.rpartition(".")[2])
    declared = re.search(r"\b(?:bytes32|uint\d*)\b", statement)
    if words == ["key"] and not declared and re.search(r"(?i)private key", statement):
        words = ["private", "key"]
    if names_no_secret(words):
        return "", None
    if _PRIVATE.search(" ".join(words)):
        return name, "key"
    if {"key", "keys", "secret"}.isdisjoint(words):
        return "", None
    if declared and declared[0] == "bytes32":
        return name, None if "secret" not in words else "maybe"  # a mapping's key
    held = not _HOLDERS.isdisjoint(words) or (".env" in file_name and "key" in words and "api" not in words)
    return name, "key" if held else "maybe"
