import multiprocessing
import os
import time

import pytest

from sentry.background import in_background


def test_the_work_is_done_here_if_the_child_dies():
    parent = os.getpid()
    with in_background(lambda: "done" if os.getpid() == parent else os._exit(1), worthwhile=True) as result:
        assert result() == "done"


def test_ctrl_c_leaves_no_child():
    with pytest.raises(KeyboardInterrupt), in_background(lambda: time.sleep(600), worthwhile=True):
        raise KeyboardInterrupt
    assert multiprocessing.active_children() == []
