import json
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_queue.actors.rules.attachment import Attachment
from dsh_queue.actors.rules.record import to_json
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.importing.board_json import NewerVersion, read_board, write_board
from tests.unit.importing.boards import board, full_row, older_row, row


def read_text(text):
    return read_board(text, now=42, locate=lambda written: written or "/default")


def read(*rows, **top):
    return read_text(board(*rows, **top))


def exported(todos):
    return "".join(write_board(todos, default_directory="/default"))


def test_every_field_of_the_original_format_comes_back_out():
    rows = [full_row(number) for number in range(120)] + [row("broke", status="failed", error="超时")]
    expected = {"version": 1, "seq": 121, "todos": rows, "workspace": "/default"}
    assert exported(read(*rows).todos) == json.dumps(expected, indent=2, ensure_ascii=False) + "\n"


def test_a_model_comes_back_from_an_export_and_a_todo_whose_attachments_cannot_is_parked():
    chosen, attached = read(row("a", model="deepseek-v4-pro", effort="max"), row("b")).todos
    attached = replace(attached, attachments=(Attachment(id="1", name="shot.png", bytes=1),))
    again = read_text(exported((chosen, attached))).todos
    assert [(todo.model, todo.effort, todo.parked) for todo in again] == [
        ("deepseek-v4-pro", "max", False),
        ("", "", True),
    ]


def test_an_empty_board_can_be_exported_and_read():
    assert read_text(exported(())).todos == ()


def test_a_row_that_was_running_arrives_failed():
    (todo,) = read(row("a", status="running", sessionId="session-a")).todos
    assert (todo.status, todo.error_code, todo.session_id) == ("failed", "outcome-unknown", "session-a")
    assert "outcome unknown" in todo.error


@pytest.mark.parametrize(
    ("name", "value"),
    [("status", "paused"), ("queue", "nightly"), ("workspace", ["/a"]), ("notBefore", -1), ("feedback", "shorter")],
)
def test_a_bad_field_is_reported_by_row_and_the_row_never_runs(name, value):
    found = read(row("a"), row("b", note="kept", **{name: value}))
    assert [(todo.status, todo.note) for todo in found.todos] == [("pending", ""), ("failed", "kept")]
    assert f"{name} was {json.dumps(value)}" in found.todos[1].error
    assert found.remarks[0].startswith(f"row 2 (Todo b): {name} is {json.dumps(value)}")


def test_only_what_is_no_todo_at_all_is_left_out():
    found = read("text", row("a", title=" "), {"title": "Bare", "note": None}, workspace="/top")
    (todo,) = found.todos
    assert (todo.title, todo.status, todo.workspace, todo.created_at) == ("Bare", "pending", "/top", 42)
    assert found.remarks == (
        "row 1: is not an object, so it was left out",
        "row 2: has no title, so it was left out",
        "/top does not exist; its todos are kept",
    )


def test_half_an_emoji_is_mended_and_the_rest_kept():
    found = read(row("a", title="Party \ud83c", feedback=[{"text": "cut \ud83d", "at": 1}]))
    (todo,) = found.todos
    assert (todo.title, todo.feedback[0].text, todo.status) == ("Party \ufffd", "cut \ufffd", "pending")
    assert found.remarks[0].startswith("row 1 (Party \ufffd): title held a NUL or half a character")


def test_long_text_is_never_cut_away():
    title, note = "长" * 600, "n" * 60_000
    found = read(older_row("a", title=title, note="rest"), older_row("b", note=note))
    first, second = found.todos
    assert (first.title, first.note, first.status) == ("长" * 499 + "…", f"{title}\n\nrest", "pending")
    assert (second.note, second.status) == (note, "failed")
    assert "the title is over 500 characters" in found.remarks[0]
    assert found.remarks[1].startswith("row 2 (Older b): the note is over 50,000 characters")


def test_rows_without_a_usable_id_get_the_same_new_one_each_time():
    rows = [row("a"), row("a"), row("a"), {"title": "Twin"}, {"title": "Twin"}, row("b", id="../x y")]
    ids = [todo.id for todo in read(*rows).todos]
    assert ids[0] == "todo-a"
    assert len(set(ids)) == 6
    assert all(todo_id.startswith("todo-") for todo_id in ids)
    assert [todo.id for todo in read(*rows).todos] == ids


def test_a_file_sets_no_check_permission_or_preset():
    found = read(row("a", check="make", permission="full", agentPreset="other"))
    assert [(todo.check, todo.permission, todo.agent_preset) for todo in found.todos] == [("", "", "")]
    assert found.remarks[0] == "row 1 (Todo a): check and permission and agentPreset cannot be set by a file"


def test_what_held_a_todo_back_still_does_after_export_and_import():
    first, *others = read(*map(row, "abcde")).todos
    changes = [{"parked": True}, {"not_before": 4 * 10**12}, {"after": (first.id,)}, {"permission": "read-only"}]
    held = [replace(todo, **change) for todo, change in zip(others, changes, strict=True)]
    again = read_text(exported([first, *held])).todos
    assert again == (first, *held[:3], replace(others[3], parked=True))


def test_links_that_lead_nowhere_or_in_a_circle_are_undone():
    found = read(row("a", after=["todo-b"]), row("b", after=["todo-a"]), row("c", after=["todo-gone"]))
    assert [(todo.status, todo.after) for todo in found.todos] == [("failed", ()), ("failed", ()), ("pending", ())]
    assert found.remarks[:2] == tuple(f"row {number}: waits for todos that wait for each other" for number in (1, 2))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"verified": True, "aiDone": True}, {"status": "accepted"}),
        ({"aiDone": True, "lostAt": 5, "runSessionId": "s"}, {"status": "review", "session_id": "s"}),
        ({"lostAt": 5, "lostReason": "gone", "dispatchedAt": 4}, {"status": "failed", "error": "gone"}),
        ({"dispatchedAt": 4}, {"status": "review", "error_code": "outcome-unknown", "session_id": ""}),
        ({}, {"status": "pending", "parked": False, "workspace": "/nowhere/Shop"}),
        ({"mode": "remind"}, {"status": "pending", "parked": True}),
        ({"dirPath": ""}, {"parked": True, "workspace": "/default"}),
        ({"images": [{"attachmentId": "x"}]}, {"parked": True}),
        ({"schedule": "2031-02-03T04:05"}, {"not_before": datetime(2031, 2, 3, 4, 5).timestamp() * 1000}),
        ({"schedule": "next week"}, {"status": "failed"}),
    ],
)
def test_the_older_plugins_rows(changes, expected):
    (todo,) = read(older_row("a", **changes)).todos
    assert {name: getattr(todo, name) for name in expected} == expected


def test_the_older_plugins_order_and_parents():
    child = older_row("child", order=2, runIn={"kind": "after", "id": "old"})
    found = read(child, older_row("young", order=1, createdAt=9), older_row("old", order=1, createdAt=8))
    assert [(todo.id, todo.after) for todo in found.todos] == [("old", ()), ("young", ()), ("child", ("old",))]


@pytest.mark.parametrize("text", ["", '{"todos": [', "[]", '{"todos": {}}', "[" * 100_000, "9" * 5_000], ids=len)
def test_a_file_that_is_no_board_is_refused(text):
    with pytest.raises(Refusal) as caught:
        read_text(text)
    assert (type(caught.value), caught.value.code) == (Refusal, "bad-file")


def test_a_newer_version_is_refused_whatever_else_it_holds():
    with pytest.raises(NewerVersion, match="version 2"):
        read_text('{"version": 2, "items": []}')


texts = st.text("a\0\ud83d中 ", max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(texts | st.sampled_from(["text", "id"]), inner, max_size=2)
    ),
    max_leaves=4,
)
damage = st.dictionaries(st.sampled_from([*row("a"), *older_row("a"), "after", "parked"]), values, max_size=3)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from([row, older_row]), damage)
def test_a_damaged_row_is_storable_or_reported_and_harms_no_other(make, changes):
    found = read(make("damaged") | changes, row("sound"))
    assert read(row("sound")).todos[0] in found.todos
    assert len(found.todos) == 2 or found.remarks[0].startswith("row 1")
    assert all(json.loads(to_json(todo))["title"].strip() and todo.status != "running" for todo in found.todos)
    assert "".join(found.remarks).encode()
