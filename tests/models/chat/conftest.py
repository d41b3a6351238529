import pytest

from foilsmith.models.chat import assignment
from tests.models.chat.mock_server import serving


@pytest.fixture
def server():
    assignment._chat.cache_clear()  # a later server can be given the same port
    with serving() as server:
        yield server
