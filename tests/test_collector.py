import weakref

from sentry.support import collector


class Cycle:
    def __init__(self):
        self.me = self


def test_what_one_audit_leaves_is_freed_before_a_later_one(monkeypatch):
    with collector.collector_paused():
        left = weakref.ref(Cycle())
    assert left() is not None
    monkeypatch.setattr(collector, "_blocks_in_use", 0)
    monkeypatch.setattr(collector, "SPARE_BLOCKS", 0)
    with collector.collector_paused():
        assert left() is None
