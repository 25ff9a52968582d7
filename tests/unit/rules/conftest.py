import pytest

from tests.unit.rules.desk import Desk


@pytest.fixture
def desk():
    return Desk()
