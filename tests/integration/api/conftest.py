import pytest

from tests.support import Service


@pytest.fixture(scope="package")
def board(tmp_path_factory):
    """A service with no DSH, so its todos stay pending. It is shared: tests keep to directories of their own."""
    flags = ["--trusted-host", "Board.test", "--trusted-host", "proxy.test:8443"]
    with Service(tmp_path_factory.mktemp("board") / "home", flags=flags) as service:
        yield service
    assert "Traceback" not in service.output
