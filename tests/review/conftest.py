import pytest

from tests.review.model_server import ModelServer
from tests.review.samples import KEY, model_at


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def named(server, monkeypatch):
    for name, value in {"MODEL": "small", "BASE_URL": server.url, "API_KEY": KEY}.items():
        monkeypatch.setenv(f"SOL_SENTRY_{name}", value)
    return server


@pytest.fixture
def one_by_one(monkeypatch):
    """As if each candidate filled a call."""
    monkeypatch.setattr("sentry.review.triage.call_size", lambda *_: 1)


@pytest.fixture
def model(server):
    return model_at(server.url)
