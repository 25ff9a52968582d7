import pytest

from tests.integration.bridge.support import installed_dsh


@pytest.fixture(scope="package")
def inside(model, tmp_path_factory):
    """A user's DSH with the plugin installed, and the service that the plugin started."""
    root = tmp_path_factory.mktemp("inside")
    with installed_dsh(root / "dsh", root / "home", model) as dsh:
        dsh.wait_until_linked()
        yield dsh
