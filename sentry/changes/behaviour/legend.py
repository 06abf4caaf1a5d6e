"""An example's values in the source's own words."""

from collections.abc import Iterable

from sentry.changes.behaviour.executor.types import Type
from sentry.changes.behaviour.executor.values import Ref, Word
from sentry.changes.behaviour.terms.sample import Sample
from sentry.changes.behaviour.terms.term import Op, Term
from sentry.solidity.syntax import nodes

_LONGEST_HEX = 74  # a selector and a word
_ACCOUNTS = ("address", "contract")


def spelled(value: int) -> str:
    """Exactly, in the shortest of the ways in which Solidity writes it."""
    if value < 0:
        return f"-{spelled(-value)}"
    digits = str(value)
    zeros = len(digits) - len(digits.rstrip("0"))
    ways = [f"{digits[:-zeros]}e{zeros}" if zeros >= 6 else digits]
    for bits in (value.bit_length() - 1, value.bit_length()) if value > 2**60 else ():
        rest = value - 2**bits
        ways.append(f"2**{bits}" + (f" {'+-'[rest < 0]} {abs(rest)}" if rest else ""))
    return min(ways, key=len)


class Legend:
    def __init__(self, sample: Sample, roots: Iterable[Term]) -> None:
        """Accounts go by the names of the symbols that `roots` rest on, an argument before a stored one."""
        self.sample = sample
        self.symbols = [each for each in sample.support(roots) if _is_shown(each)]
        self._accounts: dict[int, str] = {0: "address(0)"}
        for each in sorted(self.symbols, key=lambda each: (each.label.keys if each.label else 0, len(each.args))):
            if each.label and each.label.kind in _ACCOUNTS and sample.number(each) not in self._accounts:
                self._accounts[sample.number(each)] = self.name(each)

    def name(self, symbol: Term) -> str:
        assert symbol.label
        return symbol.label.text.format(*map(self.key, symbol.args[len(symbol.args) - symbol.label.keys :]))

    def place(self, place: Ref) -> str:
        return place.path.text.format(*map(self.key, place.keys))

    def key(self, term: Term) -> str:
        value = self.sample.number(term)
        if value in self._accounts and (value or term.high == 2**160 - 1):
            return self._accounts[value]
        return f"{value:#x}"[:10] + "..." if value > 2**200 else spelled(value)

    def account(self, term: Term) -> str:
        return self._accounts.get(value := self.sample.number(term), f"{value:#x}")

    def word(self, word: Word) -> str:
        value, kind = self.sample.value(word.term), word.type.plain
        if isinstance(value, bytes):
            return _text(value, kind)
        if isinstance(kind.definition, nodes.Enum) and 0 <= value < len(kind.definition.members):
            return kind.definition.members[value]
        return self.account(word.term) if kind.kind in _ACCOUNTS else _plain(value, kind.kind)

    def bindings(self, symbols: Iterable[Term], *, is_brief: bool) -> list[tuple[str, str]]:
        """A brief list leaves out what goes without saying: that calls succeed, and that accounts are unlike."""
        found: dict[str, str] = {}
        for each in symbols:
            assert each.label
            name, value = self.name(each), self.sample.number(each)
            is_account = each.label.kind in _ACCOUNTS
            if is_brief and (value == each.label.usual or (is_account and self._accounts.get(value) == name)):
                continue
            shown = self.account(each) if is_brief and is_account else _plain(value, each.label.kind)
            while found.setdefault(name, shown) != shown:
                name += ", read again"
        return list(found.items())

    def behind(self, terms: Iterable[Term]) -> list[Term]:
        """The symbols that these rest on, but not those that only pick which answer of another contract is meant."""
        pending = list(dict.fromkeys(terms))
        seen = set(pending)
        for term in pending:
            if not (
                term.op is Op.SYMBOL and not term.is_text and any(arg.op is Op.RECORD and arg.args for arg in term.args)
            ):
                fresh = [part for part in self.sample.parts(term) if part not in seen]
                seen.update(fresh)
                pending += fresh
        return list(filter(_is_shown, pending))


def _is_shown(term: Term) -> bool:
    return term.op is Op.SYMBOL and not term.is_text and term.label is not None and bool(term.label.text)


def _plain(value: int, kind: str) -> str:
    if kind == "bool":
        return str(bool(value)).lower()
    return f"{value:#x}" if kind in (*_ACCOUNTS, "fixed_bytes") else spelled(value)


def _text(value: bytes, kind: Type) -> str:
    shown = (
        f'"{value.decode()}"'
        if kind.name == "string" and value.isascii() and value.decode().isprintable()
        else f"0x{value.hex()}"
    )
    return shown if len(shown) <= _LONGEST_HEX else f"{shown[:_LONGEST_HEX]}... ({len(value)} bytes)"
