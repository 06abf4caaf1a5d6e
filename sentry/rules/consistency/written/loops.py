"""Counters and the arrays that they run over."""

from collections import Counter
from collections.abc import Iterator

from sentry.flow.trace.answers import remembered
from sentry.rules.source import Local, Source, covers, name_of
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside
from sentry.support.records import Record

_HABIT = 3  # uses of one array in a loop


class Counted(Record):
    loop: nodes.Loop
    counter: Local
    start: nodes.Expression | None
    test: nodes.Binary
    moves: list[nodes.Node]  # what changes the counter inside the loop
    uses: list[nodes.Index]  # the elements that it picks

    @property
    def bound(self) -> nodes.Expression:
        return self.test.right


@remembered
def counted_loops(source: Source) -> dict[nodes.Loop, Counted]:
    """Loops that declare a counter, and whose condition compares something."""
    found = {}
    for loop in source.all(nodes.Loop):
        first, test = loop.initial, loop.condition
        if isinstance(first, nodes.Declaration) and isinstance(test, nodes.Binary) and (variable := first.variables[0]):
            counter = source.locals[variable]
            parents = [(read, source.parents.get(read)) for read in counter.reads]
            moves: list[nodes.Node] = [
                p for _, p in parents if isinstance(p, nodes.Unary) and p.operator in ("++", "--")
            ]
            moves += [store for store in counter.stores if store is not first]
            uses = [p for read, p in parents if isinstance(p, nodes.Index) and p.index is read]
            if not counter.in_assembly:
                found[loop] = Counted(loop, counter, first.value, test, moves, uses)
    return found


def outer_counter(source: Source, inner: Counted) -> tuple[nodes.Node, Counted] | None:
    """Where a nested loop tests, steps or indexes with the counter of the loop around it, in place of its own."""
    for outer in filter(None, map(counted_loops(source).get, source.around(inner.loop, nodes.Loop))):
        stepped = [move for move in outer.moves if inner.loop.step and covers(inner.loop.step, move)]
        if stepped and not inner.moves:
            return stepped[0], outer
        tested = any(covers(inner.test, read) for read in inner.counter.reads)
        if source.local_of.get(inner.test.left) is outer.counter and not tested:
            return inner.test, outer
        array = length_of(source, inner.bound)
        if (
            array
            and array != length_of(source, outer.bound)
            and all(source.spelling(u.base) != array for u in inner.uses)
        ):
            for use in outer.uses:
                if covers(inner.loop.body, use) and source.spelling(use.base) == array:
                    return use, outer
    return None


def length_of(source: Source, bound: nodes.Expression | None) -> bytes | None:
    """The spelling of the array whose length this is, also through a local that is set once."""
    local = source.local_of.get(bound) if bound else None
    if local and local.role == "local" and len(local.stores) == 1 and not _is_stepped(source, local):
        bound = local.stores[0].value
    return source.spelling(bound.base) if isinstance(bound, nodes.Member) and bound.name == "length" else None


def _is_stepped(source: Source, local: Local) -> bool:
    return any(isinstance(source.parents.get(read), nodes.Unary) for read in local.reads)


def stray_array(source: Source, own: Counted) -> tuple[nodes.Index, nodes.Index, nodes.Index] | None:
    """One use of the array that another loop runs over, among many of an array of the same type that only this uses."""
    counts = Counter(source.spelling(use.base) for use in own.uses)
    for other in counted_loops(source).values() if 1 in counts.values() and max(counts.values()) >= _HABIT else ():
        if covers(other.loop, own.loop) or covers(own.loop, other.loop):
            continue
        if source.spelling(other.bound) == source.spelling(own.bound):
            continue
        theirs = Counter(source.spelling(use.base) for use in other.uses)
        for stray in own.uses:
            if counts[array := source.spelling(stray.base)] == 1 and theirs[array] >= _HABIT:
                for usual in own.uses:
                    alike = source.type_of(usual.base).name == source.type_of(stray.base).name
                    if counts[mine := source.spelling(usual.base)] >= _HABIT and not theirs[mine] and alike:
                        return stray, usual, next(use for use in other.uses if source.spelling(use.base) == array)
    return None


def element_past_end(source: Source, counted: Counted) -> nodes.Index | None:
    """The counter reaches an array's length, and picks an element of that array with no test on the way."""
    if source.local_of.get(counted.test.left) is not counted.counter:
        return None
    falls = counted.test.operator in (">", ">=", "!=")
    array = length_of(source, counted.start if falls else counted.bound if counted.test.operator == "<=" else None)
    for use in counted.uses if array else ():
        moved = any(covers(counted.loop.body, move) and move.start < use.start for move in counted.moves)
        if source.spelling(use.base) == array and not moved and not _is_tested_in(source, counted):
            return use
    return None


def _is_tested_in(source: Source, counted: Counted) -> bool:
    return any(
        isinstance(parent := source.parents.get(read), nodes.Binary)
        and parent.operator in ("<", "<=", ">", ">=", "==", "!=")
        and parent is not counted.test
        for read in counted.counter.reads
    )


def counts_below_zero(source: Source, counted: Counted) -> bool:
    """An unsigned counter is to fall while it is at least zero, and nothing in the loop looks at how low it is."""
    test = counted.test
    at_least_zero = test.operator == ">=" and isinstance(test.right, nodes.Number) and test.right.value == 0
    return at_least_zero and source.type_of(test.left).kind == "uint" and not _is_tested_in(source, counted)


def skipped_step(source: Source, counted: Counted) -> tuple[nodes.Continue, nodes.Node] | None:
    """A `continue` that comes before the only statement that moves the counter."""
    if counted.loop.step or len(counted.moves) != 1 or source.local_of.get(counted.test.left) is not counted.counter:
        return None
    (move,) = counted.moves
    if any(covers(counted.loop, branch) for branch in source.around(move, nodes.If)):
        return None
    for jump in inside(counted.loop.body, nodes.Continue) if source.has(nodes.Continue) else ():
        if jump.start < move.start and next(source.around(jump, nodes.Loop), None) is counted.loop:
            arm = parent if isinstance(parent := source.parents[jump], nodes.Block) else jump
            if not any(isinstance(each, nodes.Assignment | nodes.Unary) for each in inside(arm, nodes.Expression)):
                return jump, move
    return None


def pops(source: Source) -> Iterator[tuple[nodes.Call, bytes]]:
    """The first `pop()` of each array, with the array's spelling."""
    first: dict[bytes, nodes.Call] = {}
    for call in source.all(nodes.Call) if b"pop" in source.raw else ():
        if isinstance(call.callee, nodes.Member) and call.callee.name == "pop" and not call.arguments:
            first.setdefault(source.spelling(call.callee.base), call)
    return ((call, array) for array, call in first.items())


def can_leave(source: Source, counted: Counted) -> bool:
    return any(covers(counted.loop, each) for each in (*source.all(nodes.Break), *source.all(nodes.Return)))


def fixed_element(source: Source, counted: Counted) -> nodes.Index | None:
    """The loop counts through an array, never uses its counter, and picks one fixed element in each round."""
    array = length_of(source, counted.bound)
    if not array or counted.uses or any(covers(counted.loop.body, read) for read in counted.counter.reads):
        return None
    if any(covers(counted.loop, call) for call, popped in pops(source) if popped == array):
        return None
    picks = (each for each in inside(counted.loop.body, nodes.Index) if isinstance(each.index, nodes.Number))
    return next((each for each in picks if source.spelling(each.base) == array), None)


def replaced_sums(source: Source) -> Iterator[tuple[Local, nodes.Assignment, nodes.Loop]]:
    """A number that starts at zero, that each round sets to a product of its own, and that is used after the loop."""
    for local in source.locals.values() if source.has(nodes.Loop) else ():
        stores = [each for each in local.stores if not isinstance(each.value, nodes.Number)]
        store = stores[0] if len(stores) == 1 and local.role != "parameter" and not local.in_assembly else None
        if not (isinstance(store, nodes.Assignment) and store.operator == "=" and store.target in source.local_of):
            continue
        loop = next(source.around(store, nodes.Loop), None)
        if not loop or covers(loop, local.variable) or source.type_of(store.target).kind != "uint":
            continue
        is_used = local.role == "result" or any(read.start >= loop.end for read in local.reads)
        steers = any(covers(loop, read) and not _is_logged(source, read) for read in local.reads)
        leaves = any(covers(loop, each) for each in (*source.all(nodes.Break), *source.all(nodes.Return)))
        if is_used and not steers and not leaves and _is_product(store.value) and not _picks_one(source, store, loop):
            yield local, store, loop


def _is_logged(source: Source, read: nodes.Node) -> bool:
    return any(source.around(read, nodes.Emit)) or any(
        name_of(c.callee) == "log" for c in source.around(read, nodes.Call)
    )


def _is_product(value: nodes.Expression) -> bool:
    return any(each.operator in ("*", "/") for each in inside(value, nodes.Binary)) or any(
        name_of(each.callee).lower().startswith(("mul", "div")) for each in inside(value, nodes.Call)
    )


def _picks_one(source: Source, store: nodes.Assignment, loop: nodes.Loop) -> bool:
    """The branch is a search: for an equal element, or for the best so far by a figure that it then replaces."""
    for branch in (each for each in source.around(store, nodes.If) if covers(loop, each)):
        if any(each.operator == "==" for each in inside(branch.condition, nodes.Binary)):
            return True
        tested = filter(None, map(source.local_of.get, inside(branch.condition, nodes.Identifier)))
        if any(covers(branch, each) for local in tested for each in local.stores):
            return True
    return False
