"""Values that a function works out or is given, and then does nothing with."""

from collections.abc import Iterator

from sentry.rules.source import Local, Source, covers, lies_between, name_of, statements_of
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside
from sentry.solidity.tables import conventions, names
from sentry.support.lazy import pattern

Store = nodes.Declaration | nodes.Assignment
_MAY_REFUSE = pattern(rb"\b(?:require|assert|revert|throw|assembly)\b|(?<![.\w])[a-z_]\w*\s*\(|\.\w+\s*\(")
_LEAVING: tuple[type[nodes.Node], ...] = (nodes.Return, nodes.Revert, nodes.Break, nodes.Continue)


def dead_stores(source: Source) -> Iterator[tuple[Local, Store, Store | None]]:
    """Computed values that no statement can read, each with the store that replaces it, if one does."""
    for local in source.locals.values():
        if local.in_assembly or not local.stores or local.variable.location == "storage":
            continue
        last_read = max((read.start for read in local.reads), default=-1)
        for store, following in zip(local.stores, [*local.stores[1:], None], strict=True):
            if not (following or last_read < store.end) or not _is_computed(store):
                continue
            if following and _replaces(source, local, store, following):
                yield local, store, following
            elif not following and local.role != "result" and not _comes_round(source, local, store):
                yield local, store, None


def _is_computed(store: Store) -> bool:
    value = store.value
    while isinstance(value, nodes.Call) and isinstance(value.callee, nodes.TypeExpression) and value.arguments:
        value = value.arguments[0]
    if isinstance(value, nodes.Call) and isinstance(value.callee, nodes.New):
        return False
    return not isinstance(value, nodes.Number | nodes.Boolean | nodes.String)


def _comes_round(source: Source, local: Local, store: Store) -> bool:
    """Its value is used where it stands, or in the next round of a loop."""
    if isinstance(store, nodes.Assignment) and not isinstance(source.parents[store], nodes.ExpressionStatement):
        return True
    return any(lies_between(local.reads, loop.start, loop.end) for loop in source.around(store, nodes.Loop))


def _replaces(source: Source, local: Local, store: Store, following: Store) -> bool:
    """A later statement of the same block sets the variable again, with no read and no way out in between."""
    if not isinstance(following, nodes.Assignment) or following.operator != "=" or is_unpacked(store):
        return False
    first = store if isinstance(store, nodes.Declaration) else source.parents[store]
    second = source.parents[following]
    if not isinstance(block := source.parents[first], nodes.Block) or source.parents.get(second) is not block:
        return False
    between = local.reads, *map(source.all, _LEAVING)
    return not any(lies_between(each, store.end, following.end) for each in between)


def is_unpacked(store: Store) -> bool:
    """It takes one of a call's several results."""
    return len(store.variables) > 1 if isinstance(store, nodes.Declaration) else isinstance(store.target, nodes.Tuple)


def keeps_a_sibling(source: Source, store: Store) -> bool:
    """Another of the results that it unpacks is used."""
    if isinstance(store, nodes.Assignment):
        return is_unpacked(store)
    return any(source.locals[variable].reads for variable in store.variables if variable)


def is_outcome(store: Store) -> bool:
    """What a low-level call gives back, of which other rules speak."""
    return any(each.name in ("call", "delegatecall", "staticcall", "send") for each in inside(store, nodes.Member))


def idle_statements(source: Source) -> Iterator[tuple[nodes.Expression, Function | None]]:
    """Statements that only work out a value, each with the function that does so."""
    for statement in source.all(nodes.ExpressionStatement):
        expression = statement.expression
        if isinstance(expression, nodes.Binary) and expression.operator not in ("&&", "||", "-"):  # `a - b;` can revert
            yield expression, None
        elif isinstance(expression, nodes.Assignment):
            if _assigns_itself(source, expression):
                yield expression, None
        elif isinstance(expression, nodes.Call):
            name = name_of(expression.callee)
            if name in names.SAFE_MATH and len(expression.arguments) == 1 and _is_on_number(source, expression):
                yield expression, None
            elif name not in ("require", "assert") and (callee := _view_called(source, expression)):
                yield expression, callee


def _assigns_itself(source: Source, assignment: nodes.Assignment) -> bool:
    """On a plain local, or under `if (false)`, or with no parameter left over, `x = x` only quiets the compiler."""
    target, value = assignment.target, assignment.value
    if assignment.operator != "=" or type(target) is not type(value) or name_of(target) != name_of(value):
        return False
    if not name_of(target) or source.spelling(target) != source.spelling(value):
        return False
    if any(isinstance(each.condition, nodes.Boolean) for each in source.around(assignment, nodes.If)):
        return False
    contract = source.function.contract
    if target in source.local_of:
        return bool(contract and contract.member(name_of(target)))
    return any(each.variable.name and not each.reads for each in source.parameters)  # which was meant instead


def _is_on_number(source: Source, call: nodes.Call) -> bool:
    return isinstance(call.callee, nodes.Member) and source.type_of(call.callee.base).is_integer


def _view_called(source: Source, call: nodes.Call) -> Function | None:
    callee = source.callee(call)
    if not (callee and callee.is_view and callee.node.returns) or callee.file.is_dependency:
        return None
    changes_argument = any(each.location == "memory" for each in callee.node.parameters)
    return None if changes_argument and callee.node.visibility != "external" else callee


def may_refuse(source: Source, function: Function) -> bool:
    """A call of it may be there to revert."""
    if not function.has_body or function.node.modifiers or function.node.virtual:
        return True
    return bool(_MAY_REFUSE.search(source.other(function).code, function.node.body_start - function.node.start))


def dropped_amounts(source: Source) -> Iterator[tuple[nodes.Call, Function, nodes.Expression]]:
    """Calls that answer with an amount, where the function goes on with the one that it asked for."""
    for statement in source.all(nodes.ExpressionStatement):
        call = statement.expression
        if not isinstance(call, nodes.Call) or source.function.is_view:
            continue
        for argument in call.arguments:
            local = source.local_of.get(argument)
            later = [read for read in local.reads[-2:] if read.start >= call.end] if local else []
            if not (later and source.type_of(argument).is_integer and conventions.AMOUNT.search(name_of(argument))):
                continue
            callee = source.callee(call)
            if (
                not (callee and callee.return_types and callee.return_types[0].kind == "uint")
                or callee.is_view
                or callee.node.visibility in ("internal", "private")
            ):
                break
            if not all(any(source.around(read, nodes.Emit)) for read in later):
                yield call, callee, argument
                break


def unused_parameters(source: Source) -> list[Local]:
    """Of a function that does something."""
    unused = [each for each in source.parameters if each.variable.name and not (each.reads or each.stores)]
    body = statements_of(source.function.node.body) if unused else []
    return unused if body and not isinstance(body[0], nodes.Revert | nodes.Return) else []


def is_correction(source: Source, local: Local, store: Store) -> bool:
    """A number is worked out for a variable that was there before, and the function then acts without it."""
    if not (isinstance(store, nodes.Assignment) and store.operator == "="):
        return False
    if local.role == "local" and not local.reads and isinstance(getattr(store.value, "callee", None), nodes.Member):
        return False  # another contract's result that is only given a name
    later = (call for call in source.all(nodes.Call) if call.start >= store.end and call.arguments)
    acts = any(
        not any(source.around(call, nodes.Emit)) and not _are_alternatives(source, store, call) for call in later
    )
    return acts and source.function.scope.type_of(local.variable.type).is_integer


def _are_alternatives(source: Source, first: nodes.Node, second: nodes.Node) -> bool:
    return any(
        covers(each.then, first) and covers(each, second) and not covers(each.then, second)
        for each in source.around(first, nodes.If)
    )


def is_callback(source: Source) -> bool:
    name = source.function.name
    return name in names.CALLBACKS or name in names.RECEIVER_HOOKS or name.endswith(names.CALLBACK_SUFFIXES)


def is_account_or_amount(source: Source, local: Local) -> bool:
    kind = source.function.scope.type_of(local.variable.type).kind
    return kind in ("address", "uint") and source.function.is_entry and not source.function.is_view


def unset_locals(source: Source) -> Iterator[tuple[Local, nodes.Node]]:
    """A local that nothing sets, with the read that decides a branch, is a factor, is called or picks an element."""
    for local in source.locals.values():
        if local.role != "local" or local.stores or local.in_assembly or not local.reads:
            continue
        declaration = next((each for each in source.all(nodes.Declaration) if local.variable in each.variables), None)
        parents = [(read, source.parents.get(read)) for read in local.reads]
        if not declaration or any(isinstance(p, nodes.Unary) and p.operator in ("++", "--") for _, p in parents):
            continue
        if use := next((read for read in local.reads if _needs_a_value(source, local, read)), None):
            yield local, use


def _needs_a_value(source: Source, local: Local, read: nodes.Node) -> bool:
    declared, parent = source.type_of(read), source.parents.get(read)
    if declared.kind == "bool":
        is_chosen = isinstance(parent, nodes.Conditional) and parent.condition is read
        return is_chosen or isinstance(parent, nodes.If | nodes.Unary | nodes.Binary)
    if declared.is_integer:
        return isinstance(parent, nodes.Binary) and parent.operator in ("*", "/", "+", "-")
    if declared.is_account:
        call = source.parents.get(parent) if isinstance(parent, nodes.Member) else None
        return (
            isinstance(call, nodes.Call)
            and call.callee is parent
            and (declared.kind == "address" or bool(declared.contract))
        )
    written = local.variable.type
    is_empty = written and local.variable.location == "memory" and source.spelling(written).endswith(b"[]")
    return bool(is_empty and isinstance(parent, nodes.Index) and parent.base is read)


def is_passed_over_for_caller(source: Source, local: Local) -> bool:
    """It names the recipient, and the function hands `msg.sender` to a call instead."""
    if not (is_account_or_amount(source, local) and conventions.RECIPIENT.search(local.variable.name)):
        return False
    calls = (call for call in source.all(nodes.Call) if not any(source.around(call, nodes.Emit)))
    given = (each for call in calls if "From" not in name_of(call.callee) for each in call.arguments)
    return source.function.scope.type_of(local.variable.type).kind == "address" and any(
        source.spelling(each) == b"msg.sender" for each in given
    )
