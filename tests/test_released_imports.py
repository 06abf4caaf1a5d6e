"""Programs that were written against 0.1.0."""

import json
import subprocess
import sys
from importlib import import_module

import pytest

from sentry.support.moved import MOVED
from tests.support.contracts import REENTRANT

PROGRAM = """
import sys
from sentry import terminal
from sentry.audit import Request, audit
from sentry.reports import render
from sentry.settings import Settings
from sentry.workspace.disk import Disk

disk = Disk(sys.argv[1])
print(render(audit(Request(disk, disk, [""], Settings(), terminal.silent)), "json"))
"""


def test_an_audit_from_python(tmp_path):
    (tmp_path / "A.sol").write_text(REENTRANT)
    done = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], capture_output=True, text=True, check=True)
    assert "reentrancy/state_after_call" in [finding["rule"] for finding in json.loads(done.stdout)["findings"]]


@pytest.mark.parametrize("old", MOVED)
def test_an_old_name_gives_the_same_module(old):
    assert import_module(old) is import_module(MOVED[old])
    assert import_module(old).__spec__.name == MOVED[old]
