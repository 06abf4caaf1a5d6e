import pytest

from tests.review.model_server import ModelServer
from tests.review.samples import model_at


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def model(server):
    return model_at(server.url)
