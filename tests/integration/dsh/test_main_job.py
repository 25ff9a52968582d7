"""Todos through the real DSH, one after another."""

import json
from itertools import pairwise

import trio
import trio_websocket

from tests.integration.dsh.directives import held_for, rounds, tool, unique, write
from tests.support import eventually
from tests.support.waiting import DEADLINE


def test_nine_todos_in_three_directories_run_in_order_once_each_and_side_by_side(service, model, dsh, tmp_path):
    gate, titles, ids = unique("gate"), {}, []
    for name in "abc":
        (tmp_path / name).mkdir()
        titles[name] = [unique(f"{name}{number}") for number in range(3)]
        ids += [service.create(title, tmp_path / name, note=f"@hold {gate}") for title in titles[name]]

    eventually(lambda: all(model.calls_about(queue[0]) for queue in titles.values()))
    assert service.snapshot()["stats"] == {"pending": 6, "running": 3, "review": 0, "accepted": 0, "failed": 0}
    model.release(gate)
    todos = [service.wait_for(todo_id, "review") for todo_id in ids]

    for queue in titles.values():
        assert [len(model.calls_about(title)) for title in queue] == [1, 1, 1]
        calls = [model.calls_about(title)[0] for title in queue]
        assert all(earlier.end <= later.start for earlier, later in pairwise(calls))
    sessions = dsh.sessions()
    for todo in todos:
        assert sessions[todo["sessionId"]]["projections"]["values"]["title"] == f"TODO·{todo['title']}"
        workspace = dsh.call("workspace/create", request={"path": todo["workspace"]})["workspace"]
        assert todo["sessionId"] in workspace["sessionIds"]


def test_an_edit_lands_on_disk_and_the_round_records_it(service, project):
    todo_id = service.create("Greet", project, note=write("hello.txt", "hello\n") + ' @say "Wrote it."')
    service.wait_for(todo_id, "review")

    assert (project / "hello.txt").read_text() == "hello\n"
    (round_,) = rounds(service, todo_id)
    assert (round_["outcome"], round_["reply"]) == ("completed", "Wrote it.")
    assert round_["tokens"] == {"input": 200, "output": 20, "cached": 0}
    assert round_["startedAt"] <= round_["sentAt"] <= round_["endedAt"]
    assert round_["files"] == [{"path": "hello.txt", "added": 1, "deleted": 0}]
    (file,) = service.get(f"v1/todos/{todo_id}/rounds/1/diff")["diff"]["files"]
    assert file["hunks"][0]["lines"] == ["+hello"]


def test_a_later_edit_of_the_same_file_is_an_overlap(service, project):
    first = service.create("First", project, note=write("shared.txt", "1\n"))
    edit = tool("edit", file_path="shared.txt", old_string="1", new_string="2")
    second = service.create("Second", project, note=f"{tool('read', file_path='shared.txt')} {edit}")
    service.wait_for(second, "review")

    overlap = {"todoId": second, "title": "Second", "paths": ["shared.txt"]}
    assert service.get(f"v1/todos/{first}/overlaps")["overlaps"] == [overlap]
    assert service.get(f"v1/todos/{second}/overlaps")["overlaps"] == []


def test_the_users_chat_holds_the_queue_through_a_symlink_and_releases_it(service, model, dsh, project, tmp_path):
    gate, title = unique("gate"), unique("waits")
    (tmp_path / "link").symlink_to(project)
    chat = dsh.call("session/create", request={"cwd": f"{tmp_path / 'link'}/"})["sessionId"]
    dsh.prompt(chat, f"@hold {gate}")
    eventually(lambda: model.calls_about(gate))

    todo_id = service.create(title, project)
    hold = service.wait_for(todo_id, held_for("occupied"))["hold"]
    assert (hold["count"], hold["sessions"]) == (1, [chat])
    assert not model.calls_about(title)

    model.release(gate)
    assert service.wait_for(todo_id, "review")["sessionId"] != chat


def test_occupancy_follows_a_chat_into_another_directory(service, model, dsh, project, tmp_path):
    gate = unique("gate")
    (tmp_path / "elsewhere").mkdir()
    chat = dsh.chat(tmp_path / "elsewhere", f"{tool('working_directory', cd=str(project))} @hold {gate}")
    eventually(lambda: len(model.calls_about(gate)) == 2)

    service.wait_for(service.create("Where it was", tmp_path / "elsewhere"), "review")
    todo_id = service.create("Where it went", project)
    assert service.wait_for(todo_id, held_for("occupied"))["hold"]["sessions"] == [chat]
    model.release(gate)
    service.wait_for(todo_id, "review")


def test_a_running_todo_shows_a_chat_that_starts_beside_it(service, model, dsh, project):
    gate = unique("gate")
    todo_id = service.create("Busy", project, note=f"@hold {gate}")
    eventually(lambda: model.calls_about(gate))
    chat = dsh.chat(project, f"@hold {gate}")

    assert service.wait_for(todo_id, lambda todo: todo["company"])["company"] == [chat]
    model.release(gate)
    service.wait_for(todo_id, "review")


def test_a_global_and_a_workspace_todo_in_one_directory_take_turns(service, model, project):
    gate, title = unique("gate"), unique("second")
    first = service.create("First", project, queue="global", note=f"@hold {gate}")
    eventually(lambda: model.calls_about(gate))
    second = service.create(title, project)

    assert service.wait_for(second, held_for("occupied"))["hold"]["sessions"] == [service.todo(first)["sessionId"]]
    model.release(gate)
    service.wait_for(second, "review")
    assert model.calls_about(gate)[0].end <= model.calls_about(title)[0].start


def test_a_send_back_continues_the_session_with_only_the_new_feedback(service, model, project):
    title, older, newer = unique("task"), unique("older"), unique("newer")
    todo_id = service.create(title, project)
    session_id = service.wait_for(todo_id, "review")["sessionId"]
    for feedback in (older, newer):
        service.post("sendBack", id=todo_id, suggestion=feedback)
        assert service.wait_for(todo_id, "review")["sessionId"] == session_id

    (call,) = model.calls_about(newer)
    assert title in call.prompts[0]
    assert title not in call.text and older not in call.text


def test_a_send_back_to_an_archived_session_opens_a_new_one_with_everything(service, model, dsh, project):
    title, older, newer = unique("task"), unique("older"), unique("newer")
    todo_id = service.create(title, project)
    service.wait_for(todo_id, "review")
    service.post("sendBack", id=todo_id, suggestion=older)
    archived = service.wait_for(todo_id, "review")["sessionId"]
    dsh.call("workspace/archiveSession", request={"sessionId": archived})

    service.post("sendBack", id=todo_id, suggestion=newer)
    assert service.wait_for(todo_id, "review")["sessionId"] != archived
    (call,) = model.calls_about(newer)
    assert title in call.text and older in call.text


def test_a_failed_dispatch_fails_that_todo_and_the_queue_goes_on(service, project, tmp_path):
    (tmp_path / "doomed").mkdir()
    service.post("pause")
    gone = service.create("Its directory goes", tmp_path / "doomed", queue="global")
    last = service.create("Fine", project, queue="global")
    (tmp_path / "doomed").rmdir()
    service.post("resume")

    service.wait_for(last, "review")
    assert service.todo(gone)["errorCode"] == "no-directory"
    assert not (tmp_path / "doomed").exists()


def test_a_todo_made_from_a_session_takes_its_directory_and_preset(service, dsh, project):
    source = dsh.call("session/create", request={"cwd": str(project), "agentPreset": "minimal"})["sessionId"]
    eventually(lambda: service.get("v1/choices", session=source)["choices"]["sessionDirectory"])
    service.post("configure", queueKey=f"workspace:{project}", permission="read-only")

    todo = service.wait_for(service.post("create", title="Inherits", sessionId=source)["todo"]["id"], "review")
    values = dsh.sessions()[todo["sessionId"]]["projections"]["values"]
    assert todo["workspace"] == str(project)
    assert (values["agentPreset"], values["permissions"]["currentValue"]) == ("minimal", "read-only")


async def test_a_subscriber_sees_a_todo_go_from_pending_to_review(service, project):
    headers = [(name.encode(), value.encode()) for name, value in service.headers.items()]
    statuses = []
    with trio.fail_after(DEADLINE):
        async with trio_websocket.open_websocket_url(service.ws_url, extra_headers=headers) as socket:
            assert json.loads(await socket.get_message())["type"] == "snapshot"
            await trio.to_thread.run_sync(service.create, "Watched", project)
            while "review" not in statuses:
                statuses += [todo["status"] for todo in json.loads(await socket.get_message())["todos"]]
    assert list(dict.fromkeys(statuses)) == ["pending", "running", "review"]


def test_a_send_back_does_not_follow_a_session_out_of_its_directory(service, project, tmp_path):
    todo_id = service.create("Wanders", project, note=tool("working_directory", cd=str(tmp_path)))
    wanderer = service.wait_for(todo_id, "review")["sessionId"]
    service.post("patch", id=todo_id, note="")
    service.post("sendBack", id=todo_id, suggestion=write("here.txt", "here"))
    assert service.wait_for(todo_id, "review")["sessionId"] != wanderer
    assert (project / "here.txt").exists()
