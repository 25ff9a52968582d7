"""The tool as a model meets it in the real DSH. The approval box itself is in test_page.py."""

import json

from dsh_queue.api.bridge.manifest import PROMPT
from tests.integration.bridge.support import ToolUse
from tests.support import eventually


def test_the_model_is_told_of_the_board_and_can_list_it_unasked(inside, model, tmp_path):
    todo_id = inside.create("to be listed", tmp_path, parked=True)
    use = ToolUse(model, action="list")
    inside.chat(tmp_path, use.prompt)
    assert f"In {tmp_path}:\n- {todo_id}" in use.told()
    assert PROMPT in model.calls_about(use.prompt)[0].system


def test_under_full_access_todos_wait_parked_for_the_user(inside, model, tmp_path):
    session_id = inside.new_session(tmp_path)
    inside.call("commands/execute", agentId=session_id, line="/permission danger-full-access", submittedAttachments=[])
    add = ToolUse(model, action="add", title="unseen")
    inside.prompt(session_id, add.prompt)
    assert "Parked, because DSH shows no approvals" in add.told()
    (todo,) = inside.todos_in(tmp_path)
    assert (todo["hold"]["reason"], todo["permission"]) == ("parked", "")

    note = ToolUse(model, action="note", id=todo["id"], note="unseen too")
    inside.prompt(session_id, note.prompt)
    assert "needs the user's approval" in note.told()
    inside.post("release", ids=[todo["id"]])
    assert inside.wait_for(todo["id"], "review")["note"] == ""


def test_a_subagent_cannot_ask_so_its_todos_are_parked(inside, model, tmp_path):
    add = ToolUse(model, action="add", title="from below")
    # Escaped, so that the script of the parent does not read the child's directive as its own.
    delegation = json.dumps({"description": "plan", "prompt": add.prompt}).replace("@", "\\u0040")
    inside.chat(tmp_path, f"@tool subagent {delegation}")
    (todo,) = eventually(lambda: inside.todos_in(tmp_path))
    assert todo["parked"]
    eventually(lambda: any("a subagent cannot ask" in str(call.results) for call in model.calls))


def test_done_marks_the_callers_own_todo_and_the_queue_stays_taken(inside, model, tmp_path):
    done = ToolUse(model, action="done")
    own = inside.create(f"{done.prompt} @hold after-done", tmp_path)
    behind = inside.create("behind the done one", tmp_path)
    assert f"Marked {own} done" in done.told()
    assert [(todo["status"], todo["doneAt"] > 0) for todo in inside.todos_in(tmp_path)] == [
        ("running", True),
        ("pending", False),
    ]
    model.release("after-done")
    assert inside.wait_for(behind, "review")["startedAt"] >= inside.wait_for(own, "review")["reviewAt"]


def test_done_cannot_mark_another_sessions_todo(inside, model, tmp_path, tmp_path_factory):
    other = inside.create("someone else's @hold not-done", tmp_path_factory.mktemp("other"))
    inside.wait_for(other, "running")
    from_a_todo, from_a_chat = ToolUse(model, action="done", id=other), ToolUse(model, action="done", id=other)
    inside.create(from_a_todo.prompt, tmp_path)
    assert "only this session's own todo" in from_a_todo.told()
    inside.chat(tmp_path, from_a_chat.prompt)
    assert "running none" in from_a_chat.told()
    model.release("not-done")
    assert inside.wait_for(other, "review")["doneAt"] == 0


def test_a_todos_own_request_to_add_is_answered_from_the_board(inside, model, tmp_path):
    add = ToolUse(model, action="add", title="follow-up")
    todo_id = inside.create(add.prompt, tmp_path)
    (need,) = inside.wait_for(todo_id, lambda todo: todo["needs"])["needs"]
    assert "1. follow-up" in need["reason"]
    inside.post("answer", id=todo_id, needId=need["needId"], decision="allow")
    assert "Added 1 todo" in add.told()
    assert inside.wait_for(inside.todos_in(tmp_path)[1]["id"], "review")["title"] == "follow-up"


def test_a_note_is_written_only_once_it_is_allowed(inside, model, tmp_path):
    target = inside.create("annotated", tmp_path, note="old", parked=True)
    for decision, note in (("reject", "old"), ("allow", "new")):
        asking = inside.create(ToolUse(model, action="note", id=target, note="new").prompt, tmp_path)
        (need,) = inside.wait_for(asking, lambda todo: todo["needs"])["needs"]
        inside.post("answer", id=asking, needId=need["needId"], decision=decision)
        inside.wait_for(asking, "review")
        assert inside.todos_in(tmp_path)[0]["note"] == note
