import sys
import weakref

from sentry.support.collector import SPARE_BLOCKS, collector_paused


class Cycle:
    def __init__(self):
        self.me = self


def test_what_a_large_audit_leaves_is_freed_before_a_later_one():
    with collector_paused():
        garbage = Cycle()
        garbage.ballast = list(range(sys.getallocatedblocks() + SPARE_BLOCKS))
        left = weakref.ref(garbage)
        del garbage
    assert left() is not None
    with collector_paused():
        assert left() is None
