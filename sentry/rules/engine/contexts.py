"""In which deployed contracts a file's code is judged."""

from collections.abc import Iterator
from itertools import islice

from sentry.flow.trace.deployment import Deployment, Flow
from sentry.flow.trace.trace import Trace
from sentry.rules.engine.trivial import is_plain_view, only_shuffles
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, File, Function

MOST_CONTEXTS = 4  # for one base or library; more heirs rarely show anything new


def traces_within(deployment: Deployment, file: File, reached: set[Function]) -> Iterator[Trace]:
    """The entry points and constructors that run the file's code. That code is added to `reached`."""
    for trace in (*deployment.entries, *deployment.construction):
        if own := [frame.function for frame in trace.frames if frame.function.file is file and not frame.foreign]:
            reached.update(own)
            yield trace


def traces_apart(flow: Flow, file: File, reached: set[Function], *, every_function: bool) -> Iterator[Trace]:
    """Each function that no deployed contract reaches, on its own."""
    reached, shufflers = set(reached), dict[Function, bool]()
    functions = [f for f in file.all_functions if f.has_body and f not in reached and f.node.kind != "modifier"]
    # Callers first, so that a helper is judged with the values that it is really given.
    for function in sorted([f for f in functions if every_function or not is_plain_view(f)], key=_callers_first):
        deployment = flow.deployment(function.contract)
        if function not in reached and (every_function or not only_shuffles(deployment, function, shufflers)):
            trace = deployment.trace(function)
            reached.update([frame.function for frame in trace.frames])
            yield trace


def _callers_first(function: Function) -> tuple[int, str]:
    return ("external", "public", "internal", "private").index(function.node.visibility), function.signature


def contexts_of(program: Program, file: File) -> list[Contract]:
    found: list[Contract] = []
    for contract in file.contracts:
        if contract.node.kind == "contract":
            found += program.leaves(contract, MOST_CONTEXTS)
    shared = [function for function in file.all_functions if function.in_library]
    if any(function.has_body and function.node.mutability != "pure" for function in shared):
        found += [leaf for user in islice(program.users(file), MOST_CONTEXTS) for leaf in program.leaves(user, 1)]
    return list(dict.fromkeys(found))
