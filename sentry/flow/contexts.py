"""In which deployed contracts a file's code is judged."""

import re
from collections.abc import Iterator

from sentry.flow.deployment import Flow
from sentry.flow.trace import Trace
from sentry.lazy import pattern
from sentry.program.project import Program
from sentry.program.symbols import Contract, File, Function

MOST_CONTEXTS = 4  # for one base or library; more heirs rarely show anything new
_ASSEMBLY_OR_COMMENT = pattern(rb"//[^\n]*|/\*.*?\*/|assembly[^{}]*\{|[{}]", re.S)
_WORTH_A_LOOK = pattern(rb"[-+*/%]|\.\w+\(|\bu?int\d*\(|\bfor\b|\bwhile\b|recover|blockhash")


def traces_for(flow: Flow, file: File, *, every_function: bool = False) -> Iterator[Trace]:
    """Entry points that run the file's code, then each function that none of them reaches, on its own."""
    reached: set[Function] = set()
    for contract in _deployed(flow.program, file):
        deployment = flow.deployment(contract)
        for trace in (*deployment.entries, *deployment.construction):
            if own := {frame.function for frame in trace.frames if frame.function.file is file and not frame.foreign}:
                reached |= own
                yield trace
    functions = [function for scope in (file, *file.contracts) for function in scope.functions]
    # Callers first, so that a helper is judged with the values that it is really given.
    for function in sorted(functions, key=_callers_first):
        if (
            function.has_body
            and function not in reached
            and function.node.kind != "modifier"
            and (every_function or not _is_inert(function))
        ):
            trace = flow.deployment(function.contract).trace(function)
            reached.update(frame.function for frame in trace.frames)
            yield trace


def _callers_first(function: Function) -> tuple[int, str]:
    return ("external", "public", "internal", "private").index(function.node.visibility), function.signature


def _deployed(program: Program, file: File) -> list[Contract]:
    found: list[Contract] = []
    for contract in file.contracts:
        if contract.node.kind == "contract":
            found += program.leaves(contract)[:MOST_CONTEXTS]
    shared = [function for scope in (file, *file.contracts) for function in scope.functions if function.in_library]
    if any(function.has_body and function.node.mutability != "pure" for function in shared):
        found += [program.leaves(user)[0] for user in program.users(file)[:MOST_CONTEXTS] if program.leaves(user)]
    return list(dict.fromkeys(found))


def _is_inert(function: Function) -> bool:
    """A view whose Solidity has no arithmetic, method call or loop. No rule speaks of a view's assembly."""
    node = function.node
    if not function.is_view:
        return False
    code, solidity, depth, position = function.file.text.data, [], 0, node.header_end
    for found in _ASSEMBLY_OR_COMMENT.finditer(code, position, node.end):
        if not depth:
            solidity.append(code[position : found.start()])
        position, token = found.end(), found[0]
        if token.startswith(b"a") or (depth and token == b"{"):
            depth += 1
        elif depth and token == b"}":
            depth -= 1
    return not _WORTH_A_LOOK.search(b" ".join(solidity))


def judged_with(program: Program, path: str) -> set[str]:
    """The files of the contracts that this file's code is judged as a part of."""
    if (file := program.file(path)) is None:
        return set()
    heirs = (leaf for contract in file.contracts for leaf in program.leaves(contract))
    return {contract.file.path for contract in (*_deployed(program, file), *heirs)}
