"""The first start of the real service on a home that holds the original plugin's board.json."""

import pytest

from tests.support import Service
from tests.unit.importing.boards import board, full_row, row


@pytest.fixture
def file(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / "board.json"


def test_the_board_arrives_whole_and_nothing_starts_until_it_is_resumed(file, tmp_path, dsh):
    here = str(tmp_path)
    rows = [full_row("done"), row("ran", workspace=here, status="running"), row("next", workspace=here)]
    saved = board(*rows, row("odd", status="later"), 7).encode("utf-8-sig")
    file.write_bytes(saved)

    with Service(file.parent, dsh=dsh) as service:
        service.wait_until_connected()
        service.wait_for("todo-next", lambda todo: todo["hold"] and todo["hold"]["reason"] == "paused")
        snapshot = service.snapshot()
        assert [(todo["id"], todo["status"], todo["errorCode"]) for todo in snapshot["todos"]] == [
            ("todo-done", "accepted", ""),
            ("todo-ran", "failed", "outcome-unknown"),
            ("todo-next", "pending", ""),
            ("todo-odd", "failed", "imported"),
        ]
        (notice,) = snapshot["board"]["notices"]
        assert "paused" in notice["message"]
        assert [detail[:5] for detail in notice["details"][:3]] == ["row 2", "row 4", "row 5"]
        assert notice["details"][3] == "/nowhere/shop does not exist; its todos are kept"

        service.post("resume", queueKey=f"workspace:{here}")
        service.wait_for("todo-next", "review")
        service.post("remove", id="todo-done")
        service.restart()
        assert [todo["id"] for todo in service.snapshot()["todos"]] == ["todo-ran", "todo-next", "todo-odd"]
    assert file.read_bytes() == saved


def test_an_unreadable_file_is_copied_aside_once(file):
    file.write_text('{"todos": [{"title": "half')
    with Service(file.parent) as service:
        service.restart()
        snapshot = service.snapshot()
    (copy,) = file.parent.glob("board.json.corrupt-*")
    (notice,) = snapshot["board"]["notices"]
    assert (snapshot["todos"], notice["kind"]) == ([], "import-failed")
    assert str(copy) in notice["message"]
    assert copy.read_text() == file.read_text() == '{"todos": [{"title": "half'


def test_a_newer_version_is_refused_and_left_for_a_later_start(file):
    file.write_text(newer := board(row("a"), version=2))
    with Service(file.parent) as service:
        service.restart()
        snapshot = service.snapshot()
        (notice,) = snapshot["board"]["notices"]
        assert snapshot["todos"] == []
        assert "version 2" in notice["message"]
        assert (file.read_text(), list(file.parent.glob("board.json.*"))) == (newer, [])

        file.write_text(board(row("a")))
        service.restart()
        assert service.todo("todo-a")["status"] == "pending"
