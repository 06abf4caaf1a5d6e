"""How large and how deep a file may be. Each limit is well above the largest flattened contracts."""

import sys

MAX_BYTES = 8 * 1024 * 1024
MAX_IMPORTS = 2_000
MAX_TOKENS = 500_000  # time and memory follow these, not the bytes
# Operators chained in one expression, branches of one `else if` chain, or brackets inside one another.
MAX_NESTING = 2_500

TOO_DEEP = f"the code nests or chains more than the limit of {MAX_NESTING:,} levels"
TOO_MUCH_CODE = f"the file has more than the limit of {MAX_TOKENS:,} tokens"
TOO_MANY_IMPORTS = f"the file has more than the limit of {MAX_IMPORTS:,} imports"

_FRAMES_PER_LEVEL = 40


def allow_deep_trees() -> None:
    """Let recursive code walk any tree that the limits admit."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_NESTING * _FRAMES_PER_LEVEL))
