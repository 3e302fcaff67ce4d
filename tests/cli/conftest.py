import pytest

from tests.fake_github import fake_github


@pytest.fixture
def github():
    with fake_github() as server:
        yield server
