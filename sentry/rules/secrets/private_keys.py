"""EVM private keys. Any hash has the same form, so only its use shows that 32 bytes are a key."""

import re
from collections.abc import Iterator
from typing import Literal

from sentry.findings import Severity
from sentry.rules.secrets.public import published_by
from sentry.rules.secrets.secret import Secret, looks_drawn, names_no_secret, words_of
from sentry.support.keccak import keccak256
from sentry.support.lazy import pattern
from sentry.support.records import Record
from sentry.workspace.layout import is_named_as_test

Evidence = Literal["key", "maybe"] | None

_A_KEY = "a private key"
_HEX_AS_ZERO = bytes.maketrans(b"123456789abcdefABCDEF", b"0" * 21)
_KEY_AS_ZERO = b"0" * 64
_HEX_RUN = pattern(_KEY_AS_ZERO + b"0*")
_FEWEST_FIXTURES = 5  # so many keys in one list in a test were made for it
_FIELD = pattern(r"""(\w+)["']?\s*:""")
_LOOK_BACK = 240
_NAME = pattern(r"[A-Za-z_$][\w$.-]*")
_WRAPPER = pattern(r"u?int\d*|bytes\d*|hex|string|str|Hex|Buffer\.from|\w*\.?(?:fromhex|hexToBytes|toBytes)|BigInt")
_TAKES_A_KEY = pattern(
    r"vm\.(?:startBroadcast|broadcast|addr|sign|signCompact|rememberKey|createWallet)|(?:.*\.)?"
    r"(?:Wallet|SigningKey|privateKeyToAccount|from_key|HDWalletProvider|accounts\.add|wallet\.add)"
)
_IN_ACCOUNTS = pattern(r"""(?i)(?:accounts|private_?keys)["']?\s*[:=]\s*\[[^\][{]*\Z""")  # as an item, not inside one
_BETWEEN_ITEMS = pattern(r"""(?:[\s"'`,]|0x|(?://|#)[^\n]*\n)*+""")
_PRIVATE = pattern(r"(?:priv(?:ate)? ?keys?|secret keys?|(?:^| )(?:pks?|pkey|sk))(?: |$)")
_HOLDERS = frozenset(
    {"deployer", "deploy", "owner", "admin", "signer", "signing", "wallet", "account", "relayer", "keeper"}
)
_KEY_FILE = pattern(r"(?i)(?:^|[._-])(?:secrets?|(?:priv(?:ate)?)?key|pk)(?:$|[._-])")


class _List(Record):
    name: str
    evidence: Evidence
    spans: list[tuple[int, int]]


def private_keys(text: str, plain: bytes, path: str) -> Iterator[Secret]:
    for listed in _lists(text, plain, path.rpartition("/")[2]):
        name, evidence, spans = listed.name, listed.evidence, listed.spans
        is_fixture = len(spans) >= _FEWEST_FIXTURES and is_named_as_test(path)
        for start, end in spans if evidence else ():
            if not looks_drawn(value := text[start:end].lower()) or _is_role(value, name):
                continue
            what = _A_KEY if evidence == "key" else "what may be a private key"
            if is_fixture or _is_local_account(text, start, end):
                what = "what looks like a test account's key"
            yield Secret("private_key", start, end, what, Severity.HIGH, name, what != _A_KEY, published_by(value))


def _lists(text: str, plain: bytes, file_name: str) -> list[_List]:
    """A value that stands alone is a list of one."""
    lists: list[_List] = []
    previous = 0
    # A literal is searched for much faster than a class of characters, and build records are full of hex.
    zeros = plain.translate(_HEX_AS_ZERO)
    for found in _HEX_RUN.finditer(zeros, first) if (first := zeros.find(_KEY_AS_ZERO)) >= 0 else ():
        start, end = found.span()
        lead_in = start - 2 if text[start - 2 : start] in ("0x", "0X") else start
        if end - start != 64 or text[lead_in - 1 : lead_in].isalnum() or text[end : end + 1].isalnum():
            continue
        if len(text) < 80 and _KEY_FILE.search(file_name):
            lists.append(_List("", "key", []))
        elif not (lists and "," in (gap := text[previous:lead_in]) and _continues_list(gap, lists[-1].name)):
            lists.append(_List(*_use(text[max(0, lead_in - _LOOK_BACK) : lead_in], file_name), []))
        lists[-1].spans.append((start, end))
        previous = end
    return lists


def _is_role(value: str, name: str) -> bool:
    """A role's id is the hash of its name."""
    return name.isupper() and keccak256(name.rpartition(".")[2].encode()).hex() == value


def _is_local_account(text: str, start: int, end: int) -> bool:
    """A key with only a starting balance is how Hardhat and Ganache fund an account on their own chain."""
    opened, closed = text.rfind("{", max(0, start - _LOOK_BACK), start), text.find("}", end, end + _LOOK_BACK)
    if opened < 0 or closed < 0:
        return False
    return sorted(_FIELD.findall(text, opened, closed)) in (["balance", "privateKey"], ["balance", "secretKey"])


def _continues_list(gap: str, name: str) -> bool:
    """After a function's key comes another argument, not another key."""
    return bool(_BETWEEN_ITEMS.fullmatch(gap)) and not _TAKES_A_KEY.fullmatch(name)


def _use(before: str, file_name: str) -> tuple[str, Evidence]:
    if _IN_ACCOUNTS.search(before):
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
