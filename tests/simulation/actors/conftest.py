import pytest

from tests.simulation.actors.desk import Desk
from tests.simulation.stage import Stage


@pytest.fixture
async def desk(nursery):
    """A test that uses it also names `autojump_clock`: pytest-trio finds a clock only among a test's own arguments."""
    stage = Stage(nursery, seed=1)
    stage.start_service()
    return Desk(stage)
