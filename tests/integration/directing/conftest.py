"""One service with its embedded DSH, which has the bridge, serves these tests. Each test has a directory of its own."""

import pytest

from tests.integration.cli.driver import Cli
from tests.support import Service


@pytest.fixture(scope="package")
def service(model, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("directing") / "home", model=model) as service:
        service.wait_until_connected()
        yield service


@pytest.fixture
def cli(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli(service.home, service)
