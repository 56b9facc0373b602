import pytest
from server_support import serving


@pytest.fixture(scope="session")
def client():
    with serving() as client:
        yield client
