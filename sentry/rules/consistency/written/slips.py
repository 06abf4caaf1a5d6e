"""Constructs that compile, and mean something other than they appear to."""

from collections.abc import Iterator
from itertools import islice

from sentry.flow.trace.answers import remembered
from sentry.rules.source import Local, Source
from sentry.solidity.program.symbols import Contract, File, Function, Scope, Variable
from sentry.solidity.program.types import Type
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside
from sentry.support.lazy import pattern

# Unicode's embeddings, overrides and isolates, in UTF-8.
_DIRECTION_MARK = pattern(rb"\xe2(?:\x80[\xaa\xab\xad\xae]|\x81[\xa6-\xa8])")
_SHIFT_BY_VALUE = pattern(rb"s(?:hl|hr|ar)\s*\(\s*[A-Za-z_][\w$.]*+\s*,\s*\d++\s*\)")
_MAY_SHIFT_BY_VALUE = pattern(rb"s(?:hl|hr|ar)\s*+(?:/|\(\s*+[A-Za-z_/])")  # in text that still has its comments
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def xors_for_powers(source: Source) -> Iterator[tuple[nodes.Node, Scope, nodes.Binary]]:
    """`2 ^ n` or `10 ^ n`: where the function has it, or uses a variable that starts with it, and where it stands."""
    scope = source.function.scope
    if b"^" in source.raw:
        yield from ((each, scope, each) for each in source.all(nodes.Binary) if _is_xor_for_power(scope, each))
    for variable, binary in _xor_variables(scope):
        uses = (each for each in source.all(nodes.Identifier) if source.symbol(each) is variable)
        yield from ((use, variable.scope, binary) for use in islice(uses, 1))


@remembered
def _xor_variables(scope: Scope) -> list[tuple[Variable, nodes.Binary]]:
    data = scope.file.text.data
    marked = [each for each in scope.variables if data.find(b"^", each.node.start, each.node.end) >= 0]
    found = [(each, part) for each in marked if each.node.value for part in inside(each.node.value, nodes.Binary)]
    return [(variable, binary) for variable, binary in found if _is_xor_for_power(scope, binary)]


def _is_xor_for_power(scope: Scope, binary: nodes.Binary) -> bool:
    """The base is in decimal. A product in front binds first, which changes nothing."""
    base, text = binary.left, scope.file.text
    while isinstance(base, nodes.Binary) and base.operator in ("*", "/"):
        base = base.right
    is_mask = text.slice(binary.right.start, binary.right.end).startswith("0x")
    return binary.operator == "^" and text.slice(base.start, base.end) in ("2", "10") and not is_mask


def reversed_shifts(source: Source) -> Iterator[nodes.YulCall]:
    """A whole number of bytes is shifted by a variable. Yul takes the distance first."""
    for block in source.all(nodes.Assembly) if _MAY_SHIFT_BY_VALUE.search(source.raw) else ():
        calls = inside(block.body, nodes.YulCall) if _SHIFT_BY_VALUE.search(source.code_of(block)) else []
        shifts = [each for each in calls if each.name in ("shl", "shr", "sar") and len(each.arguments) == 2]
        distances = [each.arguments[0] for each in shifts]  # a distance is often worked out by doubling
        for shift in shifts:
            distance, shifted = shift.arguments
            bits = shifted.value if isinstance(shifted, nodes.Number) else None
            is_distance = bits and bits % 8 == 0 and bits < 256 and source.spelling(shifted).isdigit()
            is_variable = isinstance(distance, nodes.Identifier) and not source.symbol(distance)
            if is_distance and is_variable and shift not in distances:
                yield shift


def calls_that_never_return(source: Source) -> Iterator[tuple[nodes.Call, Source, nodes.YulCall]]:
    """Internal calls that always end in assembly's `return`, though the caller has more to do."""
    for call in source.all(nodes.Call):
        found = source.symbol(call.callee) if isinstance(call.callee, nodes.Identifier) else None
        callee = found[0] if isinstance(found, list) and len(found) == 1 else None
        if not (callee and callee.has_body and not callee.node.virtual and callee.mentions(b"assembly")):
            continue
        source.deployment.note_read(callee)
        may_halt = callee.file.text.data.find(b"return", callee.node.body_start, callee.node.end) >= 0
        last = callee.node.body.statements[-1:] if may_halt and callee.node.body else []
        ends = [each.body.statements[-1] for each in last if isinstance(each, nodes.Assembly) and each.body.statements]
        halt = ends[0].expression if ends and isinstance(ends[0], nodes.ExpressionStatement) else None
        if isinstance(halt, nodes.YulCall) and halt.name == "return" and _has_more_to_do(source, call):
            yield call, source.other(callee), halt


def _has_more_to_do(source: Source, call: nodes.Call) -> bool:
    statement = next(source.around(call, nodes.Statement), None)
    block = source.parents.get(statement) if statement else None
    if isinstance(block, nodes.Block) and block.statements[-1] is not statement:
        return True
    return not isinstance(source.parents[call], nodes.Statement)


def hidden_state(source: Source) -> Iterator[tuple[nodes.Node, Variable, Variable]]:
    """The function's first use of a variable that has the name of one in a base. Compilers refuse it since 0.6."""
    contract = source.function.contract
    if not contract or source.function.file.version >= (0, 6) or not contract.bases:
        return
    for own in contract.variables:
        twins = (base.declared.get(own.name) for base in contract.order[1:])
        hidden = next(
            (each for each in twins if isinstance(each, Variable) and each.node.visibility != "private"), None
        )
        if hidden and (use := next((n for n in source.all(nodes.Identifier) if source.symbol(n) is own), None)):
            yield use, own, hidden


def is_used_by_base(source: Source, variable: Variable) -> bool:
    """Code of the contract that declares it, which never sees the heir's variable."""
    for function in variable.scope.functions:
        source.deployment.note_read(function)
    return any(function.mentions(variable.name.encode()) for function in variable.scope.functions)


def hiding_locals(source: Source) -> Iterator[tuple[Local, Variable]]:
    """A local that is declared with a state variable's name and type, given a value, and never read."""
    for local in source.locals.values():
        if local.role == "local" and local.stores and not local.reads and source.function.contract:
            hidden = source.function.contract.member(local.variable.name)
            if isinstance(hidden, Variable) and not source.function.is_view:
                yield local, hidden


def lost_changes(source: Source) -> Iterator[tuple[nodes.Expression, Source, nodes.Node]]:
    """An array or a struct in storage is passed as a copy to a function that only changes that copy."""
    for call in source.all(nodes.Call):
        for position, argument in enumerate(call.arguments if isinstance(call.callee, nodes.Identifier) else ()):
            if not isinstance(argument, nodes.Identifier | nodes.Index | nodes.Member) or not source.is_stored(
                argument
            ):
                continue
            callee = source.callee(call) if source.type_of(argument).kind in ("array", "struct") else None
            if callee and _takes_copy(callee, position) and not call.names:
                other = source.other(callee)
                if change := _last_use_if_change(other, other.parameters[position]):
                    yield argument, other, change


def _takes_copy(function: Function, position: int) -> bool:
    return function.has_body and function.node.parameters[position].location != "storage" and not function.node.returns


def _last_use_if_change(source: Source, parameter: Local) -> nodes.Node | None:
    last = parameter.reads[-1] if parameter.reads and not parameter.in_assembly else None
    change = next(source.around(last, nodes.Assignment), None) if last else None
    if not change or any(source.around(change, nodes.Loop)):
        return None
    target = change.target
    while isinstance(target, nodes.Index | nodes.Member):
        target = target.base
    return change if source.local_of.get(target) is parameter and target is not change.target else None


def direction_marks(source: Source) -> Iterator[nodes.Node]:
    """Those in the function, before it, or after the file's last one."""
    function, data = source.function, source.function.file.text.data
    if not _has_direction_mark(function.file):
        return
    ends = [each.node.end for each in function.file.all_functions if each.has_body]
    start = max((end for end in ends if end <= function.node.start), default=0)
    for found in _DIRECTION_MARK.finditer(
        data, start, len(data) if function.node.end == max(ends) else function.node.end
    ):
        yield nodes.Node(*found.span())


@remembered
def _has_direction_mark(file: File) -> bool:
    return not file.text.data.isascii() and bool(_DIRECTION_MARK.search(file.text.data))


def self_comparisons(source: Source) -> Iterator[nodes.Binary]:
    for binary in source.all(nodes.Binary):
        left, right = binary.left, binary.right
        named = isinstance(left, nodes.Identifier | nodes.Member | nodes.Index) and type(left) is type(right)
        if named and binary.operator in _COMPARISONS and source.are_alike(left, right):
            yield binary


def range_tests(source: Source) -> Iterator[tuple[nodes.Binary, bool, Type]]:
    """Comparisons of an unsigned number with a literal that its type decides, each with its outcome."""
    for binary in source.all(nodes.Binary):
        operator, subject, literal = binary.operator, binary.left, binary.right
        if isinstance(subject, nodes.Number):
            operator, subject, literal = operator.translate({60: 62, 62: 60}), literal, subject
        if operator not in ("<", "<=", ">", ">=") or not isinstance(literal, nodes.Number) or literal.value is None:
            continue
        is_difference = isinstance(subject, nodes.Binary) and subject.operator == "-"
        declared = source.type_of(subject.left if isinstance(subject, nodes.Binary) and is_difference else subject)
        limit = literal.value + (operator in ("<=", ">"))  # the test is `< limit` or its negation
        is_decided = declared.kind == "uint" and (limit <= 0 or (limit >= 2**declared.bits and not is_difference))
        if is_decided and not isinstance(source.parents[binary], nodes.Loop):
            yield binary, (limit > 0) == (operator in ("<", "<=")), declared


def fixed_operands(source: Source) -> Iterator[tuple[nodes.Node, bool]]:
    """`x || true`, `x && false`, and `if` on a literal."""
    for literal in source.all(nodes.Boolean):
        parent = source.parents[literal]
        decides = isinstance(parent, nodes.Binary) and parent.operator == ("||" if literal.value else "&&")
        if decides or isinstance(parent, nodes.If):
            yield parent if decides else literal, literal.value


def owner_name(variable: Variable) -> str:
    return variable.scope.name if isinstance(variable.scope, Contract) else ""


def is_operation(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Binary)
