"""Keep Python's cycle collector out of work that builds much and drops little."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

SPARE_BLOCKS = 3_000_000  # some 200 MB
_blocks_in_use = 0  # after the last full pass


@contextmanager
def collector_paused() -> Iterator[None]:
    """For imports and the analysis, where the collector's passes would free nothing and double the time."""
    if not gc.isenabled():
        yield
        return
    _collect_if_grown()
    gc.disable()
    try:
        yield
    finally:
        # This files what was built as old, which spares the next pass a walk over all of it.
        gc.freeze()
        gc.unfreeze()
        gc.enable()


def _collect_if_grown() -> None:
    """What is filed as old starts no pass by itself, so a server would keep every audit that it has run."""
    global _blocks_in_use
    if sys.getallocatedblocks() > _blocks_in_use + SPARE_BLOCKS:
        gc.collect()
        _blocks_in_use = sys.getallocatedblocks()
