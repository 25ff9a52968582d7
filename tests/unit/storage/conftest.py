import sys

import pytest

from dsh_queue.actors.storage.opening import open_board


@pytest.fixture
def home(tmp_path):
    """The name holds what a `file:` URI would trip over."""
    return tmp_path / ("my home#%41" if sys.platform == "win32" else "my home?#%41")


@pytest.fixture
def database(home):
    with open_board(home, 1) as (database, _):
        yield database
