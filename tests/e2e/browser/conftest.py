import pytest
from playwright.sync_api import expect

from tests.e2e.browser.board import DESK, Board
from tests.support import Service
from tests.support.waiting import DEADLINE

expect.set_options(timeout=DEADLINE * 1000)


@pytest.fixture
def idle(tmp_path):
    """A service with no DSH, on which nothing ever runs."""
    with Service(tmp_path / "home") as service:
        yield service


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def visit(browser):
    """Opens boards. A script error, a breach of the security policy or a request to another origin fails the test."""
    boards = []

    def visit(service, *, url=None, script=None, **options):
        context = browser.new_context(**{"viewport": DESK, "locale": "en-US"} | options)
        context.set_default_timeout(DEADLINE * 1000)
        if script:
            context.add_init_script(script)
        boards.append(board := Board(context.new_page(), url or service.login_url))
        return board.load()

    yield visit
    for board in boards:
        board.page.context.close()
    assert [fault for board in boards for fault in board.faults] == []
