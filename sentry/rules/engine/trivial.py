"""Functions of which no rule can say anything when they are judged alone, and which need no trace then.

A rule that comes to speak of such code must narrow these tests. tests/trace/test_trivial.py shows when it has not.
"""

import re

from sentry.flow.ir.instructions import Op
from sentry.flow.trace.deployment import Deployment
from sentry.solidity.program.symbols import Function
from sentry.support.lazy import pattern

# Each branch starts with a literal, which is searched for faster than a class.
_ASSEMBLY_OR_COMMENT = pattern(rb"//[^\n]*|/\*.*?\*/|assembly[^{}]*\{|\{|\}", re.S)
_WORTH_A_LOOK = pattern(rb"[-+*/%]|\.\w+\(|\bu?int\d*\(|\bfor\b|\bwhile\b|recover|blockhash")
_WORD_BREAKS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
# Other accounts, the caller and the block.
_SURROUNDINGS = frozenset(
    b"call callcode delegatecall staticcall create create2 selfdestruct balance selfbalance caller sender msgSender "
    b"origin timestamp now number blockhash coinbase difficulty prevrandao gaslimit".split()
)
_PLAIN_STEPS = {
    Op.JOIN,
    Op.ASSUME,
    Op.READ,
    Op.WRITE,
    Op.INVOKE,
    Op.EMIT,
    Op.LOOP,
    Op.LOOP_TEST,
    Op.HALT,
    Op.NEXT_ROUND,
}
_LONGEST_BYTES = 20_000  # a longer function may be past a limit, which its trace must report


def is_plain_view(function: Function) -> bool:
    """A view whose Solidity has no arithmetic, method call or loop. No rule speaks of a view's assembly."""
    if not function.is_view:
        return False
    solidity = _code(function, function.node.header_end)[0]
    return not _WORTH_A_LOOK.search(b" ".join(solidity.split()))


def only_shuffles(deployment: Deployment, function: Function, known: dict[Function, bool]) -> bool:
    """Library code that, with all it calls, only moves and compares data, as a set or a heap does."""
    if function not in known:
        known[function] = False  # what a recursion sees
        known[function] = _shuffles(deployment, function, known)
    return known[function]


def _shuffles(deployment: Deployment, function: Function, known: dict[Function, bool]) -> bool:
    node, library = function.node, function.contract
    if (
        not (library and function.in_library and function.has_body)
        or node.modifiers
        or function.file.unit.syntax_errors
    ):
        return False
    # A library can hold an NFT's own `_mint`.
    if node.end - node.start > _LONGEST_BYTES or library.has_function("ownerOf"):
        return False
    deployment.note_read(function)
    solidity, assembly = _code(function, node.body_start)
    if not _SURROUNDINGS.isdisjoint(b" ".join((solidity, assembly)).translate(_WORD_BREAKS).split()):
        return False
    for step in deployment.body(function).instructions if solidity.strip() else ():
        if step.op not in _PLAIN_STEPS and step.detail != "hash":
            return False
        callee = step.detail.function if step.op == Op.INVOKE else None
        if callee and not callee.in_assembly and not only_shuffles(deployment, callee, known):
            return False
    return True


def _code(function: Function, start: int) -> tuple[bytes, bytes]:
    """Its Solidity and its assembly, without comments and braces."""
    data, depth = function.file.text.data, 0
    solidity: list[bytes] = []
    assembly: list[bytes] = []
    for found in _ASSEMBLY_OR_COMMENT.finditer(data, start, function.node.end):
        (assembly if depth else solidity).append(data[start : found.start()])
        start, token = found.end(), found[0]
        if token.startswith(b"a") or (depth and token == b"{"):
            depth += 1
        elif depth and token == b"}":
            depth -= 1
    return b" ".join(solidity), b" ".join(assembly)
