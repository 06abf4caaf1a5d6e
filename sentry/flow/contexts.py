"""In which deployed contracts a file's code is judged."""

from collections.abc import Iterator

from sentry.flow.deployment import Flow
from sentry.flow.trace import Trace
from sentry.program.symbols import Contract, File, Function

MOST_CONTEXTS = 4  # for one base or library; more heirs rarely show anything new


def traces_for(flow: Flow, file: File) -> Iterator[Trace]:
    """Entry points that run the file's code, then each function that none of them reaches, on its own."""
    reached: set[Function] = set()
    for contract in _deployed(flow, file):
        deployment = flow.deployment(contract)
        for trace in (*deployment.entries, *deployment.construction):
            if own := {frame.function for frame in trace.frames if frame.function.file is file and not frame.foreign}:
                reached |= own
                yield trace
    functions = [function for scope in (file, *file.contracts) for function in scope.functions]
    # Callers first, so that a helper is judged with the values that it is really given.
    for function in sorted(functions, key=_callers_first):
        if function.has_body and function not in reached and function.node.kind != "modifier":
            trace = flow.deployment(function.contract).trace(function)
            reached.update(frame.function for frame in trace.frames)
            yield trace


def _callers_first(function: Function) -> tuple[int, str]:
    return ("external", "public", "internal", "private").index(function.node.visibility), function.signature


def _deployed(flow: Flow, file: File) -> list[Contract]:
    program = flow.program
    found: list[Contract] = []
    for contract in file.contracts:
        if contract.node.kind == "contract":
            found += program.leaves(contract)[:MOST_CONTEXTS]
    shared = [function for scope in (file, *file.contracts) for function in scope.functions if function.in_library]
    if any(function.has_body and function.node.mutability != "pure" for function in shared):
        found += [program.leaves(user)[0] for user in program.users(file)[:MOST_CONTEXTS] if program.leaves(user)]
    return list(dict.fromkeys(found))
