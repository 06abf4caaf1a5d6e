import os

import pytest

from sentry.proof.toolchain import find_toolchain
from tests.proof.samples import MODULES, OLD_SOLC


@pytest.fixture(autouse=True)
def real_tools(monkeypatch, tmp_path):
    """npm's forge and compiler, and none of the developer's own."""
    monkeypatch.setenv("PATH", f"{MODULES / '.bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RLM_MAIN_MODEL", raising=False)


@pytest.fixture
def tools(real_tools):
    return find_toolchain([OLD_SOLC])
