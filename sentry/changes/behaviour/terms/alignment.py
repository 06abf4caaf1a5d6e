"""Where two large terms part. An edit makes all that follows it unlike, though only its own value needs a proof."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sentry.changes.behaviour.terms.tables import rebuilt
from sentry.changes.behaviour.terms.term import Op, Term

Pair = tuple[Term, Term]
_COMMUTATIVE = (Op.ALL, Op.ADD, Op.MUL, Op.EQUAL, Op.AND, Op.OR, Op.XOR)
_LEVELS = 4  # around a place where they part, that may hold what makes them equal


def partings(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """Each place, with the pairs that enclose it, innermost first. A wrong alignment only costs a failed proof."""
    pending = [[pair] for pair in pairs if pair[0] is not pair[1]]
    seen = {way[0] for way in pending}
    while pending:
        way = pending.pop()
        inner = _aligned(*way[0])
        if inner is None:
            yield way
        for pair in inner or ():
            if pair not in seen:
                seen.add(pair)
                pending.append([pair, *way[: _LEVELS - 1]])


def _aligned(left: Term, right: Term) -> list[Pair] | None:
    if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)) or not left.args:
        return None
    ours, theirs = list(left.args), list(right.args)
    if left.op in _COMMUTATIVE:
        ours, theirs = [each for each in ours if each not in right.args], [e for e in theirs if e not in left.args]
        if len(ours) > 1:
            ours, theirs = sorted(ours, key=_outline), sorted(theirs, key=_outline)
    pairs = [(one, other) for one, other in zip(ours, theirs, strict=False) if one is not other]
    return pairs if pairs and all(one.is_text == other.is_text for one, other in pairs) else None


def _outline(term: Term, depth: int = 3) -> int:
    own = term.order if not term.args else hash((term.op.value, len(term.args), len(str(term.data))))
    return own + 31 * sum(_outline(arg, depth - 1) for arg in term.args[:8]) if depth else own


def replaced(roots: Sequence[Term], values: Mapping[Term, Term]) -> list[Term]:
    done = dict(values)

    def visit(old: Term) -> Term:
        if old not in done:
            args = [visit(arg) for arg in old.args]
            done[old] = old if tuple(args) == old.args else rebuilt(old, args)
        return done[old]

    return [visit(root) for root in roots]
