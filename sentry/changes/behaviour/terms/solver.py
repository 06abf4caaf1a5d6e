"""Ask z3 whether a condition can hold. Its limit counts work, not time, so an answer is the same in every run.

What z3 is not told the meaning of, such as a hash, it takes for any function. So "no" is a proof, and "yes" only a
suggestion, which `Sample` has to bear out.
"""

from collections.abc import Collection, Iterator
from enum import IntEnum
from itertools import pairwise, product
from typing import NamedTuple

from sentry.changes.behaviour.terms.integers import add, mul
from sentry.changes.behaviour.terms.logic import both, either, equal, unequal
from sentry.changes.behaviour.terms.strings import part_of, value_of
from sentry.changes.behaviour.terms.tables import substituted
from sentry.changes.behaviour.terms.term import TRUE, ZERO, Op, Term, number, subterms, symbol

_MOST_TABLE_PAIRS = 60
_MOST_RUNS_OF_BITS = 4
_LAST_RESORT = 10_000  # milliseconds, ten times what the limit of work takes
_LONGEST_SPELLED = 1024
_INFIX = {Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.DIV: "div", Op.MOD: "mod"}


class Detail(IntEnum):
    """How much arithmetic the solver is told. The rest is any function, which is far quicker."""

    SUMS = 0
    CONSTANTS = 1  # also products, quotients, masks and wrapping, where one side is a number
    ALL = 2


class Answer(NamedTuple):
    is_impossible: bool
    values: dict[Term, int] | None  # of symbols, if it found some
    work: int


def solve(condition: Term, most_work: int, detail: Detail, cut: Collection[Term] = ()) -> Answer:
    """Of the terms in `cut`, it is told only their bounds."""
    import z3

    script = _Script(detail, cut)
    script.lines.append(f"(assert {script.truth(condition)})")
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set("rlimit", most_work)
    solver.set("arith.nl.nra", False)  # this part of z3 hardly counts its work, and can run for minutes
    solver.set("timeout", _LAST_RESORT)
    solver.from_string("\n".join(script.lines))
    result = solver.check()
    statistics = solver.statistics()
    work = statistics.get_key_value("rlimit count") if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
    if result != z3.sat:
        return Answer(result == z3.unsat, None, work)
    model = solver.model()
    found = {each.name(): each for each in model.decls()}
    symbols = ((term, found.get(name)) for term, name in script.names.items() if term.op is Op.SYMBOL)
    return Answer(False, {term: model[each].as_long() for term, each in symbols if each is not None}, work)


def with_equal_tables(condition: Term, ours: set[Term], theirs: set[Term]) -> Term:
    """Adds that two tables, one from each side, are equal unless they differ somewhere."""
    facts: list[Term] = []
    pending = list(_pairs(ours, theirs))
    for count, (left, right) in enumerate(pending):
        if count == _MOST_TABLE_PAIRS:
            break
        where = [symbol(f"place {count} {at}", (), each.low, each.high) for at, each in enumerate(left.args[:-1])]
        one, other = (substituted(t.args[-1], dict(zip(t.args, where, strict=False))) for t in (left, right))
        facts.append(either(equal(left, right), unequal(one, other)))
        pending += _pairs(set(subterms([one])) - ours, set(subterms([other])) - theirs)
    return both(condition, *facts)


def _pairs(ours: set[Term], theirs: set[Term]) -> Iterator[tuple[Term, Term]]:
    def tables(terms: set[Term]) -> list[Term]:
        return sorted((t for t in terms if t.op is Op.TABLE and not t.free), key=lambda t: (t.height, t.order))

    def shape(table: Term) -> object:
        *variables, body = table.args
        return [(each.low, each.high) for each in variables], body.is_text, body.op is Op.RECORD and body.data

    return ((a, b) for a, b in product(tables(ours - theirs), tables(theirs - ours)) if shape(a) == shape(b))


def _literal(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


class _Script:
    """SMT-LIB text, which z3 reads far faster than its Python objects are made. A string is a number that names it."""

    def __init__(self, detail: Detail, cut: Collection[Term]) -> None:
        self.detail, self.cut = detail, cut
        self.lines: list[str] = []
        self.names: dict[Term, str] = {}
        self._functions: dict[object, str] = {}

    def truth(self, term: Term) -> str:
        if term.op is Op.NUMBER:
            return "true" if term is TRUE else "false"
        return self._named(term) if _is_logical(term) else f"(= {self._named(term)} 1)"

    def number(self, term: Term) -> str:
        if term.op is Op.NUMBER:
            return _literal(term.low)
        return f"(ite {self._named(term)} 1 0)" if _is_logical(term) else self._named(term)

    def _named(self, term: Term) -> str:
        if term not in self.names:
            is_cut, is_logical = term in self.cut, _is_logical(term)
            meaning = None if is_cut else self._logical(term) if is_logical else self._arithmetic(term)
            definition = meaning or (None if is_cut else self._any_function(term))
            name = self.names[term] = f"t{len(self.names)}"
            self.lines.append(f"(declare-const {name} {'Bool' if is_logical else 'Int'})")
            facts = [f"(= {name} {definition})"] if definition else []
            if not (meaning or is_logical or term.is_text or term.op in (Op.RECORD, Op.TABLE)):
                facts += [f"(<= {_literal(term.low)} {name} {_literal(term.high)})"]
                facts += () if is_cut else self._facts(term, name)
            self.lines += (f"(assert {fact})" for fact in facts)
        return self.names[term]

    def _logical(self, term: Term) -> str:
        if term.op in (Op.NOT, Op.ALL):
            return f"({'not' if term.op is Op.NOT else 'and'} {' '.join([self.truth(arg) for arg in term.args])})"
        return f"({'=' if term.op is Op.EQUAL else '<'} {self.number(term.args[0])} {self.number(term.args[1])})"

    def _arithmetic(self, term: Term) -> str | None:
        op, args = term.op, term.args
        if op is Op.IF:
            return f"(ite {self.truth(args[0])} {self.number(args[1])} {self.number(args[2])})"
        if op is Op.VALUE and args[0].op is Op.JOIN:
            total = ZERO
            for part in args[0].args:
                total = add(mul(total, number(256**part.low)), value_of(part))
            return self.number(total)
        if self.detail is Detail.SUMS and op not in (Op.ADD, Op.SUB) and not term.is_text:
            return None
        if op is Op.WRAP:
            return self._wrapped(term)
        if op in (Op.TEXT, Op.BYTES, Op.JOIN) and term.low == term.high <= _LONGEST_SPELLED:
            # A function of its words, so that a constant equals a variable that has its value.
            cuts = sorted({0, *range(term.low % 32, term.low + 1, 32)})
            words = tuple([value_of(part_of(term, number(a), number(b - a))) for a, b in pairwise(cuts)])
            return self._applied(("string", term.low), words)
        if op in (Op.ADD, Op.SUB) or (op in _INFIX and (self.detail is Detail.ALL or args[1].op is Op.NUMBER)):
            exact = f"({_INFIX[op]} {self.number(args[0])} {self.number(args[1])})"
            is_total = op not in (Op.DIV, Op.MOD) or args[1].low > 0
            return exact if is_total else f"(ite (> {self.number(args[1])} 0) {exact} 0)"
        if op in (Op.AND, Op.OR, Op.XOR) and (common := self._masked(*args)):
            added = f"(+ {self.number(args[0])} {self.number(args[1])})"
            return common if op is Op.AND else f"(- {added} (* {1 if op is Op.OR else 2} {common}))"
        return None

    def _wrapped(self, term: Term) -> str:
        inner, span = term.args[0], term.high - term.low + 1
        value, low, high = self.number(inner), _literal(term.low), _literal(term.high)
        if term.low - span <= inner.low and inner.high <= term.high + span:
            return f"(ite (< {value} {low}) (+ {value} {span}) (ite (> {value} {high}) (- {value} {span}) {value}))"
        return f"(ite (<= {low} {value} {high}) {value} (+ (mod (- {value} {low}) {span}) {low}))"

    def _masked(self, term: Term, mask: Term) -> str | None:
        if mask.op is not Op.NUMBER or mask.low < 0:
            return None
        edges = [at for at in range(mask.low.bit_length() + 1) if (mask.low ^ mask.low << 1) >> at & 1]
        if len(edges) > 2 * _MOST_RUNS_OF_BITS:
            return None
        value = self.number(term)
        runs = zip(edges[::2], edges[1::2], strict=True)
        return f"(+ 0 {' '.join(f'(- (mod {value} {2**end}) (mod {value} {2**start}))' for start, end in runs)})"

    def _any_function(self, term: Term, args: tuple[Term, ...] | None = None) -> str:
        args = () if term.op is Op.TABLE else args or term.args
        bounds = (term.low, term.high) if term.op is Op.SYMBOL else ()
        key = term if term.op is Op.TABLE else (term.op, term.data, bounds, *[arg.is_text for arg in args])
        return self._applied(key, args)

    def _applied(self, key: object, args: tuple[Term, ...]) -> str:
        if key not in self._functions:
            self._functions[key] = f"f{len(self._functions)}"
            self.lines.append(f"(declare-fun {self._functions[key]} ({'Int ' * len(args)}) Int)")
        name = self._functions[key]
        return f"({name} {' '.join([self.number(arg) for arg in args])})" if args else name

    def _facts(self, term: Term, name: str) -> list[str]:
        """The little that is said of an operator whose meaning is left out."""
        if term.op is Op.WRAP:
            inner = self.number(term.args[0])
            return [f"(=> (<= {_literal(term.low)} {inner} {_literal(term.high)}) (= {name} {inner}))"]
        if term.op not in (Op.MUL, Op.DIV, Op.MOD, Op.AND, Op.OR, Op.XOR):
            return []
        left, right = self.number(term.args[0]), self.number(term.args[1])
        unsigned = f"(and (>= {left} 0) (>= {right} 0))"
        if term.op is Op.DIV:
            return [f"(=> {unsigned} (<= 0 {name} {left}))"]
        if term.op is Op.MOD:
            return [f"(=> (> {right} 0) (< {name} {right}))"]
        facts = [f"(= {name} {self._any_function(term, term.args[::-1])})"]
        if term.op is Op.MUL:
            facts += [f"(= (= {name} 0) (or (= {left} 0) (= {right} 0)))", f"(=> {unsigned} (>= {name} 0))"]
        elif term.op is Op.AND:
            facts.append(f"(=> {unsigned} (and (<= 0 {name} {left}) (<= {name} {right})))")
        return facts


def _is_logical(term: Term) -> bool:
    return term.op in (Op.NOT, Op.ALL, Op.EQUAL, Op.LESS)
