import pytest

from tests.rules.desk import Desk


@pytest.fixture
def desk():
    return Desk()
