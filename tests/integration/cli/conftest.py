"""One service on the real DSH serves these tests. Each test keeps to the queue of its own directory."""

import pytest

from tests.integration.cli.driver import Cli
from tests.support import Service


@pytest.fixture(scope="package")
def shared_service(dsh, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("cli") / "home", dsh=dsh) as service:
        service.wait_until_connected()
        yield service


@pytest.fixture
def cli(shared_service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli(shared_service.home, shared_service)
