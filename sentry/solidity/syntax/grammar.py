"""The tree-sitter parser, and questions about its trees."""

import warnings
from collections.abc import Iterator, Sequence

import tree_sitter_solidity
from tree_sitter import Language, Node, Parser, Range

with warnings.catch_warnings():
    # The grammar's package still hands over its address as an integer.
    warnings.simplefilter("ignore", DeprecationWarning)
    _LANGUAGE = Language(tree_sitter_solidity.language())


def concrete_tree(data: bytes, spans: Sequence[tuple[int, int]] = ()) -> Node:
    """With `spans`, as if the file held nothing else. Offsets stay those of the whole file."""
    ranges = [Range((0, start), (0, end), start, end) for start, end in spans]
    return Parser(_LANGUAGE, included_ranges=ranges).parse(data).root_node


def first_error(node: Node) -> int:
    """The offset of the first and innermost syntax error under a node that has one."""
    while faulty := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = faulty
    return node.start_byte


def deeper_than(root: Node, depth: int) -> Iterator[Node]:
    """Nodes at that depth. Only subtrees large enough to reach it are entered, which is seldom any."""
    pending = [(root, depth)]
    while pending:
        node, left = pending.pop()
        if left == 0:
            yield node
        elif node.descendant_count > left:
            pending += [(child, left - 1) for child in node.named_children]
