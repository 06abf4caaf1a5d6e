"""Terms are rewritten as they are built. On random values each must still mean what was asked for."""

from random import Random

import pytest

from sentry.changes.behaviour.terms import integers, logic, strings
from sentry.changes.behaviour.terms.sample import Sample
from sentry.changes.behaviour.terms.solver import Detail, solve
from sentry.changes.behaviour.terms.tables import substituted, variable
from sentry.changes.behaviour.terms.term import number, symbol

RANGES = [(0, 1), (0, 255), (-128, 127), (0, 2**256 - 1), (-(2**255), 2**255 - 1)]
NUMBERS = [0, 0, 1, 1, 2, 3, 8, 32, 127, 255, 256, -1, -5, 0xF0F, 2**128, 2**256 - 1]


def truncated(left, right):
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1) if right else 0


def wrapped(value, low, high):
    return next(
        each for each in (value % (high - low + 1), value % (high - low + 1) - (high - low + 1)) if each <= high
    )


ARITHMETIC = {
    integers.add: lambda a, b: a + b,
    integers.sub: lambda a, b: a - b,
    integers.mul: lambda a, b: a * b,
    integers.div: lambda a, b: a // b if b > 0 else 0,
    integers.mod: lambda a, b: a % b if b > 0 else 0,
    integers.signed_div: truncated,
    integers.signed_mod: lambda a, b: a - b * truncated(a, b) if b else 0,
    integers.bit_and: lambda a, b: a & b,
    integers.bit_or: lambda a, b: a | b,
    integers.bit_xor: lambda a, b: a ^ b,
}
TESTS = {logic.equal: lambda a, b: a == b, logic.less: lambda a, b: a < b, logic.at_most: lambda a, b: a <= b}


class Builder:
    """Each method gives a term, and its value as plain Python works it out. Parts recur, as rewrites need them to."""

    def __init__(self, seed, leaf):
        self.random = Random(seed)
        self.leaves = [(leaf(at, low, high), self.within(low, high)) for at, (low, high) in enumerate(RANGES)]
        self.numbers, self.truths = list(self.leaves), self.leaves[:1]

    def within(self, low, high):
        return self.random.choice(
            [low, high, self.random.randint(low, high), *(n for n in NUMBERS if low <= n <= high)]
        )

    def integer(self, depth):
        random = self.random
        if not depth:
            return random.choice(self.numbers) if random.random() < 0.7 else (number(n := random.choice(NUMBERS)), n)
        (a, x), (b, y), form = self.integer(depth - 1), self.integer(random.randrange(depth)), random.randrange(8)
        if form < 3:
            build, meaning = random.choice(list(ARITHMETIC.items()))
            made = build(a, b), meaning(x, y)
        elif form == 3:
            low, high = random.choice(RANGES)
            made = integers.wrap(a, low, high), wrapped(x, low, high)
        elif form == 4:
            test, holds = self.truth(depth - 1)
            made = logic.choice(test, a, b), x if holds else y
        elif form == 5:
            (string, content), start = self.string(depth - 1), random.randrange(6)
            part = strings.part_of(string, number(start), number(4))
            made = random.choice(
                [
                    (strings.size(string), len(content)),
                    (strings.value_of(part), int.from_bytes(content[start : start + 4].ljust(4, b"\0"))),
                ]
            )
        elif form == 6:
            exponent = integers.wrap(b, 0, 3)
            made = integers.power_wrapped(a, exponent), pow(x, y % 4, 2**256)
        else:
            made = self.truth(depth - 1)
        if abs(made[1]) > 2**520:
            return a, x
        self.numbers.append(made)
        return made

    def truth(self, depth):
        random = self.random
        if not depth:
            return random.choice(self.truths)
        if random.random() < 0.5:
            (a, x), (b, y), (build, meaning) = self.integer(depth - 1), self.integer(0), random.choice([*TESTS.items()])
            made = build(a, b), meaning(x, y)
        else:
            (a, x), (b, y) = self.truth(depth - 1), self.truth(0)
            made = random.choice([(logic.both(a, b), x and y), (logic.either(a, b), x or y), (logic.negated(a), not x)])
        self.truths.append((made[0], int(made[1])))
        return self.truths[-1]

    def string(self, depth):
        random, count = self.random, self.random.choice([1, 3, 4, 32])
        if not depth:
            term, value = self.integer(0)
            return strings.as_bytes(term, count), (value % 256**count).to_bytes(count)
        (a, x), (b, y), (test, holds) = self.string(depth - 1), self.string(0), self.truth(0)
        at, start = self.integer(0)
        cut = strings.part_of(a, integers.wrap(at, 0, 7), number(count)), x[start % 8 :][:count].ljust(count, b"\0")
        return random.choice([(strings.join((a, b)), x + y), (logic.choice(test, a, b), x if holds else y), cut])


def sample_of(builder):
    sample = Sample()
    sample.suggested = dict(builder.leaves)
    return sample


def as_symbol(at, low, high):
    return symbol(f"x{at}", (), low, high)


@pytest.mark.parametrize("batch", range(4))
def test_every_rewrite_keeps_the_value_and_its_bounds(batch):
    for seed in range(batch * 150, (batch + 1) * 150):
        builder = Builder(seed, as_symbol)
        sample = sample_of(builder)
        for _ in range(12):
            term, value = builder.integer(3)
            assert sample.value(term) == value, seed
            assert term.low <= value <= term.high, seed


def test_a_variable_can_be_given_its_value_later():
    for seed in range(300):
        builder = Builder(seed, lambda _, low, high: variable(low, high))
        term, value = builder.integer(4)
        assert Sample().value(substituted(term, {leaf: number(n) for leaf, n in builder.leaves})) == value, seed


@pytest.mark.parametrize("detail", Detail)
def test_the_solver_never_refutes_what_holds_and_mostly_refutes_what_does_not(detail):
    refuted = 0
    for seed in range(40):
        builder = Builder(seed, as_symbol)
        term, value = builder.integer(3)
        given = logic.all_of(logic.equal(leaf, number(n)) for leaf, n in builder.leaves)
        assert not solve(logic.both(given, logic.equal(term, number(value))), 10**5, detail).is_impossible, seed
        refuted += solve(logic.both(given, logic.unequal(term, number(value))), 10**5, detail).is_impossible
    assert refuted >= (10, 20, 25)[detail]
