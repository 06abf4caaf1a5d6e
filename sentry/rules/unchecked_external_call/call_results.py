"""What a function checks of its external calls."""

from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import parts_of
from sentry.flow.trace.events import Call
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import calls_to
from sentry.solidity.syntax import nodes


@remembered
def first_results_used(trace: Trace) -> int:
    parts = parts_of([*(check.condition for check in trace.checks), *trace.root.results])
    return depended_on(part for part in parts if part.op == "item" and part.data == 0)


def is_shown_to_have_code(trace: Trace, call: Call) -> bool:
    """By a test of its size, or by an ordinary call, for which the compiler adds one."""
    ordinary, sized = _code_checks(trace)
    return trace.shares_path(call, ordinary & calls_to(trace, call.target)) or bool(call.target.deps & sized)


@remembered
def _code_checks(trace: Trace) -> tuple[int, int]:
    ordinary = bits(call for call in trace.calls if call.how == "function" and not call.message.wrapper)
    tested = parts_of([check.condition for check in trace.checks])
    return ordinary, depended_on(part for part in tested if part.op == "code")


def is_raw_creation(call: Call) -> bool:
    """Assembly's `create` or `create2`, in the project's own code."""
    return call.how == "create" and isinstance(call.node, nodes.YulCall) and not call.frame.function.file.is_dependency


def can_collide(creation: Call) -> bool:
    """`create2` fails when its address is taken, and not only when the constructor does."""
    return isinstance(creation.node, nodes.YulCall) and creation.node.name == "create2"
