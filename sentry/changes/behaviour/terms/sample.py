"""One concrete input, and the value of any term for it. Changing a symbol recomputes only what rests on it."""

from collections.abc import Iterable, Iterator
from zlib import crc32

from sentry.changes.behaviour.terms import strings
from sentry.changes.behaviour.terms.integers import OPERATORS, wrapped_value
from sentry.changes.behaviour.terms.tables import substituted
from sentry.changes.behaviour.terms.term import Op, Term, number

Concrete = int | bytes
Unknown = tuple[object, ...]  # a symbol's name and the values of its arguments

LONGEST_STRING = 4096
LONGEST_ARRAY = 40
_LARGEST = 2**1100  # only a run that has already reverted gets this far


class Sample:
    """A symbol that was given no value takes a plain one: `scale` for an amount, and its own for each account."""

    def __init__(self, scale: int = 1000, length: int = 1, spread: bool = False) -> None:
        self.scale, self.length, self.spread = scale, length, spread
        self.given: dict[Unknown, int] = {}
        self.suggested: dict[Term, int] = {}
        self.work = 0
        self._values: dict[Term, Concrete] = {}
        self._users: dict[Term, list[Term]] = {}
        self._readers: dict[Unknown, list[Term]] = {}
        self._records: dict[Unknown, int] = {}
        self._items: dict[tuple[Term, int], Term] = {}
        self._oversized: set[Term] = set()

    @property
    def is_exact(self) -> bool:
        """No string was cut short for being too long to work with."""
        return not any(term in self._values for term in self._oversized)

    def number(self, term: Term) -> int:
        value = self.value(term)
        assert isinstance(value, int)
        return value

    def text(self, term: Term) -> bytes:
        value = self.value(term)
        assert isinstance(value, bytes)
        return value

    def value(self, term: Term) -> Concrete:
        if (known := self._values.get(term)) is None:
            self.work += 1
            known = self._values[term] = self._text(term) if term.is_text else self._number(term)
        return known

    def unknown(self, symbol: Term) -> Unknown:
        return (symbol.data, *[self.value(arg) for arg in symbol.args])

    def give(self, unknown: Unknown, value: int) -> None:
        self.given[unknown] = value
        stale = self._readers.pop(unknown, [])
        while stale:
            if self._values.pop(term := stale.pop(), None) is not None:
                stale += self._users.pop(term, ())

    def parts(self, term: Term) -> Iterable[Term]:
        """Those that its value rests on, for this input."""
        if term.op is Op.IF:
            return term.args[0], term.args[1 if self.value(term.args[0]) else 2]
        if term.op is Op.ALL and not self.value(term):
            return (next(arg for arg in term.args if not self.value(arg)),)
        if term.op is Op.EACH:
            return (term.args[0], *self._each(term, self.number(term.args[0])))
        if term.op is Op.SYMBOL and term.is_text:
            return (strings.size(term), *self._words(term, len(self.text(term))))
        return term.args

    def support(self, roots: Iterable[Term]) -> Iterator[Term]:
        """Every term that these rest on, the nearest first."""
        pending = list(dict.fromkeys(roots))
        seen = set(pending)
        for term in pending:
            yield term
            for part in self.parts(term):
                if part not in seen:
                    seen.add(part)
                    pending.append(part)

    def _use(self, part: Term, user: Term) -> Concrete:
        if part.op is Op.NUMBER:
            return part.low
        value = self.value(part)
        self._users.setdefault(part, []).append(user)
        return value

    def _int(self, part: Term, user: Term) -> int:
        return self._use(part, user)  # type: ignore[return-value]

    def _bytes(self, part: Term, user: Term) -> bytes:
        return self._use(part, user)  # type: ignore[return-value]

    def _number(self, term: Term) -> int:
        op, args = term.op, term.args
        if operator := OPERATORS.get(op):
            return max(-_LARGEST, min(_LARGEST, operator(self._int(args[0], term), self._int(args[1], term))))
        if op is Op.NOT:
            return 1 - self._int(args[0], term)
        if op is Op.ALL:
            for arg in args:
                if not self._use(arg, term):
                    return 0
            return 1
        if op is Op.IF:
            return self._int(args[1 if self._use(args[0], term) else 2], term)
        if op is Op.EQUAL:
            return int(self._use(args[0], term) == self._use(args[1], term))
        if op is Op.LESS:
            return int(self._int(args[0], term) < self._int(args[1], term))
        if op is Op.WRAP:
            return wrapped_value(self._int(args[0], term), term.low, term.high)
        if op is Op.SYMBOL or op is Op.RECORD:
            unknown = (term.data, *[self._use(arg, term) for arg in args])
            if op is Op.RECORD:
                return self._records.setdefault(unknown, len(self._records))
            self._readers.setdefault(unknown, []).append(term)
            if unknown not in self.given:
                self.given[unknown] = self.suggested[term] if term in self.suggested else self._plain(term, unknown)
            return wrapped_value(self.given[unknown], term.low, term.high)
        if op is Op.NUMBER:
            return term.low
        string = self._bytes(args[0], term)
        if op is Op.HASH:
            self.work += 200
            return int.from_bytes(strings.HASHES[str(term.data)](string))
        return len(string) if op is Op.SIZE else int.from_bytes(string)

    def _text(self, term: Term) -> bytes:
        op, args = term.op, term.args
        self._oversized.discard(term)
        if isinstance(term.data, bytes):
            return term.data
        if op is Op.IF:
            return self._bytes(args[1 if self._use(args[0], term) else 2], term)
        if op is Op.BYTES:
            return (self._int(args[0], term) % (1 << 8 * term.low)).to_bytes(term.low)
        if op is Op.JOIN:
            return b"".join([self._bytes(arg, term) for arg in args])
        if op is Op.SLICE:
            start, length = max(self._int(args[1], term), 0), self._capped(args[2], term, LONGEST_STRING)
            return self._bytes(args[0], term)[start : start + length].ljust(length, b"\0")
        if op is Op.SYMBOL:
            length = self._capped(strings.size(term), term, LONGEST_STRING)
            return b"".join([self._int(word, term).to_bytes(32) for word in self._words(term, length)])[:length]
        items = [self._bytes(item, term) for item in self._each(term, self._capped(args[0], term, LONGEST_ARRAY))]
        offsets = (32 * len(items) + sum(map(len, items[:at])) for at in range(len(items) if term.data else 0))
        return b"".join([*(offset.to_bytes(32) for offset in offsets), *items])

    def _capped(self, length: Term, user: Term, most: int) -> int:
        if (value := self._int(length, user)) > most:
            self._oversized.add(user)
        return max(0, min(value, most))

    def _words(self, unknown: Term, length: int) -> list[Term]:
        return [strings.word_of(unknown, position) for position in range(-(-length // 32))]

    def _each(self, term: Term, count: int) -> list[Term]:
        index, body = term.args[1].args
        positions = range(min(count, LONGEST_ARRAY))
        for at in positions:
            if (term, at) not in self._items:
                self._items[term, at] = substituted(body, {index: number(at)})
        return [self._items[term, at] for at in positions]

    def _plain(self, symbol: Term, unknown: Unknown) -> int:
        label = symbol.label
        if label and label.usual is not None:
            return label.usual
        kind = label.kind if label else "uint"
        shown = unknown[len(unknown) - label.keys :] if label else ()
        own = crc32(repr((label.text if label else symbol.data, *shown)).encode())
        if kind in ("address", "contract", "fixed_bytes"):
            return (0x1000 + own % 0xF000) % (symbol.high + 1)
        if kind in ("length", "size"):
            return self.length if kind == "length" else 32
        if kind in ("bool", "enum") or symbol.high <= 1:
            return own % 2 if self.spread else 0
        amount = self.scale * (1 + own % 9 if self.spread else 1)
        while amount * 16 > symbol.high and amount > 1:
            amount = amount // 1000 or 1
        return amount
