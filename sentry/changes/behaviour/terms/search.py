"""Look for an input on which some conditions hold: take one that fails, and change a symbol that it rests on.

Most conditions of a real function test one argument or one stored value, so this gets through hundreds of them where a
solver would drown in the products and quotients beside them.
"""

from collections.abc import Sequence
from random import Random

from sentry.changes.behaviour.terms import strings
from sentry.changes.behaviour.terms.sample import Sample, Unknown
from sentry.changes.behaviour.terms.term import Op, Term

Move = tuple[Unknown, int]

_MOVES_WEIGHED = 6
_PATIENCE = 25  # moves without progress
_ENDLESS = 2**1200


def satisfy(conditions: Sequence[Term], sample: Sample, seed: int, most_work: int) -> bool:
    """Changes the sample. Earlier conditions are mended first."""
    moves, limit = _Moves(sample, Random(seed)), sample.work + most_work
    best, stalled = len(conditions) + 1, 0
    while failing := [each for each in conditions if not sample.value(each)]:
        best, stalled = (len(failing), 0) if len(failing) < best else (best, stalled + 1)
        if stalled > _PATIENCE or sample.work > limit:
            return False
        target = failing[0] if stalled < 4 or stalled % 2 else moves.random.choice(failing)
        weighed: list[tuple[int, int, Move]] = []
        for _ in range(_MOVES_WEIGHED):
            sample.work += 20
            if (move := moves.into(target, 1, 1)) and all(move != other for _, _, other in weighed):
                before = sample.given[move[0]]
                sample.give(*move)
                left = sum(not sample.value(each) for each in conditions)
                sample.work += len(conditions) // 8
                weighed.append((left + 3 * (not sample.value(target)), len(weighed), move))
                sample.give(move[0], before)
                if left < len(failing):
                    break
        if weighed:
            sample.give(*min(weighed)[2])
    return sample.is_exact


class _Moves:
    """Each method gives one change of one symbol that helps, chosen at random among those that might."""

    def __init__(self, sample: Sample, random: Random) -> None:
        self.sample, self.random = sample, random

    def into(self, term: Term, low: int, high: int) -> Move | None:
        low, high, op, args, of = max(low, term.low), min(high, term.high), term.op, term.args, self.sample.number
        if low > high or op in (Op.NUMBER, Op.RECORD):
            return None
        self.sample.work += 1
        if op is Op.SYMBOL:
            self.sample.value(term)
            return self.sample.unknown(term), self._pick(of(term), low, high)
        if op is Op.NOT:
            return self.into(args[0], 1 - high, 1 - low)
        if op is Op.ALL:
            return self.into(self.random.choice([arg for arg in args if of(arg) != low] or args), low, low)
        if op is Op.IF:
            taken, other = args[1:] if of(args[0]) else args[:0:-1]
            is_stuck = taken.high < low or taken.low > high or taken.op is Op.NUMBER
            if is_stuck or self.random.random() < (0.5 if low <= of(other) <= high else 0.1):
                return self._flip(args[0])
            return self.into(taken, low, high)
        if op is Op.EQUAL:
            return self._together(*args) if low else self.apart(*args)
        if op is Op.WRAP:
            shift = of(args[0]) - of(term)
            is_packed = term.high - term.low < 2**255 and shift > 0
            return self.into(args[0], low + shift * is_packed, high + shift * is_packed)
        if op is Op.VALUE:
            return self._spell(args[0], self._pick(of(term), low, high).to_bytes(args[0].low))
        if op in (Op.HASH, Op.SIZE):
            return self._stir(args[0])
        side = 0 if args[1].op is Op.NUMBER else 1 if args[0].op is Op.NUMBER else self.random.randrange(2)
        return self._operand(term, side, low, high)

    def _operand(self, term: Term, side: int, low: int, high: int) -> Move | None:
        op, own, other = term.op, term.args[side], self.sample.number(term.args[1 - side])
        now = self.sample.number(own)
        if op is Op.LESS:
            is_below = (side == 0) == bool(low)
            return self.into(own, -_ENDLESS, other - low) if is_below else self.into(own, other + low, _ENDLESS)
        if op is Op.ADD:
            return self.into(own, low - other, high - other)
        if op is Op.SUB:
            return self.into(own, other - high, other - low) if side else self.into(own, low + other, high + other)
        if op is Op.MUL:
            if other == 0:
                return self.into(term.args[1 - side], 1, _ENDLESS)
            low, high, other = (low, high, other) if other > 0 else (-high, -low, -other)
            return self.into(own, -(-low // other), max(high // other, -(-low // other)))
        if op is Op.DIV and side:
            least = max(other // (high + 1) + 1, 1) if high >= 0 else 1
            return self.into(own, least, other // low if low > 0 else _ENDLESS) or self._operand(term, 0, low, high)
        if op is Op.DIV:
            return self.into(own, low * other, (high + 1) * other - 1) if other > 0 else self.into(term.args[1], 1, 99)
        if op is Op.MOD and not side and other > 0:
            return self.into(own, now - now % other + low, now - now % other + min(high, other - 1))
        if op in (Op.POWER, Op.POWER_WRAPPED):
            return self.into(own, 0, 18) if self.sample.number(term) > high else self.into(own, now + 1, 2 * now + 18)
        if op in (Op.AND, Op.OR, Op.XOR):
            wanted = self._pick(self.sample.number(term), low, high)
            if op is Op.AND:
                if not low <= wanted & other <= high and other > 0:  # the least that the mask lets through
                    wanted = next((1 << at for at in range(256) if other >> at & 1 and 1 << at >= low), other)
                wanted = now & ~other | wanted & other
            elif op is Op.XOR:
                wanted ^= other
            return self.into(own, wanted, wanted)
        return self._stir(own)

    def _pick(self, now: int, low: int, high: int) -> int:
        """The nearest value that will do, or a round one some way past it."""
        edge = min(max(now, low), high)
        if self.random.random() < 0.3:
            return edge
        scale = self.sample.scale
        further = (edge * 2, edge * 10, scale, 10 ** len(str(abs(edge))), edge // 2, edge // 10, edge // scale, -scale)
        return self.random.choice([each for each in further if low <= each <= high and each != now] or [edge])

    def _flip(self, truth: Term) -> Move | None:
        wanted = 1 - self.sample.number(truth)
        return self.into(truth, wanted, wanted)

    def _together(self, left: Term, right: Term) -> Move | None:
        if self.random.random() < 0.5:
            left, right = right, left
        for own, other in ((left, right), (right, left)):
            if own.op is other.op is Op.HASH:
                return self._together(own.args[0], other.args[0])
            if own.op not in (Op.NUMBER, Op.TEXT, Op.HASH):
                wanted = self.sample.value(other)
                return self._spell(own, wanted) if isinstance(wanted, bytes) else self.into(own, wanted, wanted)
        return None

    def apart(self, left: Term, right: Term) -> Move | None:
        """Two versions of one value are mostly alike, so go down both to where they part."""
        self.sample.work += 1
        if left is right:
            return None
        if left.op is right.op and left.data == right.data and len(left.args) == len(right.args) and left.args:
            if left.op is Op.IF and self.sample.value(left.args[0]) == self.sample.value(right.args[0]):
                arm = 1 if self.sample.value(left.args[0]) else 2
                if left.args[0] is not right.args[0] and self.random.random() < 0.5:
                    return self.apart(left.args[0], right.args[0])
                if left.args[arm] is right.args[arm] or self.random.random() < 0.1:
                    return self._flip(left.args[0])
                return self.apart(left.args[arm], right.args[arm])
            ours, theirs = left.args, right.args
            if left.op in (Op.ALL, Op.ADD, Op.MUL, Op.EQUAL):
                ours, theirs = (tuple(x for x in a if x not in b) for a, b in ((ours, theirs), (theirs, ours)))
            pairs = [(a, b) for a, b in zip(ours, theirs, strict=False) if a is not b and a.is_text == b.is_text]
            alike = [(a, b) for a, b in pairs if not (a.free or b.free or a.op is Op.TABLE)]
            alike = [(a, b) for a, b in alike if self.sample.value(a) == self.sample.value(b)]
            if alike and len(alike) == len(pairs) and self.random.random() < 0.95:
                return self.apart(*self.random.choice(alike))
        own = left if right.op is Op.NUMBER or (left.op is not Op.NUMBER and self.random.random() < 0.5) else right
        if own.is_text or own.op is Op.RECORD or self.random.random() < 0.3:
            return self._stir(own) or self._stir(right if own is left else left)
        now = self.sample.number(own)
        if now < own.high and (now <= max(own.low, 0) or self.random.random() < 0.6):
            return self.into(own, now + 1, _ENDLESS)
        return self.into(own, -_ENDLESS, now - 1)

    def _spell(self, string: Term, wanted: bytes) -> Move | None:
        now = self.sample.text(string)
        if string.op is Op.BYTES:
            return self.into(string.args[0], int.from_bytes(wanted), int.from_bytes(wanted))
        if string.op is Op.SYMBOL:
            if len(now) != len(wanted):
                return self.into(strings.size(string), len(wanted), len(wanted))
            at = next((at for at in range(0, len(now), 32) if now[at : at + 32] != wanted[at : at + 32]), 0)
            word = int.from_bytes(wanted[at : at + 32].ljust(32, b"\0"))
            return self.into(strings.word_of(string, at // 32), word, word)
        if string.op is Op.SLICE and (start := self.sample.number(string.args[1])) < 4096:
            whole = self.sample.text(string.args[0]).ljust(start, b"\0")
            return self._spell(string.args[0], whole[:start] + wanted + whole[start + len(wanted) :])
        if string.op is Op.IF:
            return self._spell(string.args[1 if self.sample.value(string.args[0]) else 2], wanted)
        for part in string.args if string.op is Op.JOIN else ():
            if not wanted.startswith(has := self.sample.text(part)):
                return self._spell(part, wanted[: len(has)])
            wanted = wanted[len(has) :]
        return self._stir(string)

    def _stir(self, term: Term) -> Move | None:
        """Any change of any symbol that it rests on."""
        while term.op is not Op.SYMBOL or term.is_text:
            if not (parts := [part for part in self.sample.parts(term) if part.op not in (Op.NUMBER, Op.TEXT)]):
                return None
            term = self.random.choice(parts)
        now = self.sample.number(term)
        others = (now + 1, now * 3 + 7, now // 2, now * 1000, 0, 1, -now, term.high)
        values = [each for each in others if term.low <= each <= term.high and each != now]
        return self.sample.unknown(term), self.random.choice(values or [now])
