"""Keep Python's cycle collector out of work that builds much and drops little."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For imports and the analysis, where the collector's passes would free nothing and double the time."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # This files what was built as old, which spares the next pass a walk over all of it.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
