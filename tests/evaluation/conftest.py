import os

import pytest

from tests.proof.samples import MODULES
from tests.review.model_server import ModelServer


@pytest.fixture(autouse=True)
def real_tools(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{MODULES / '.bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def server(project, monkeypatch):
    """The model that the commands find."""
    with ModelServer() as running:
        for name, value in {"MODEL": "openai/small", "BASE_URL": running.url, "API_KEY": "none"}.items():
            monkeypatch.setenv(f"SOL_SENTRY_{name}", value)
        yield running
