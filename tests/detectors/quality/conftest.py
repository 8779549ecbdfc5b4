import socket
from contextlib import ExitStack

import pytest

from tests.publisher import publishing


@pytest.fixture
def publisher():
    with ExitStack() as servers:
        yield lambda: servers.enter_context(publishing())


@pytest.fixture
def closed_port_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound_socket.getsockname()[1]}"
