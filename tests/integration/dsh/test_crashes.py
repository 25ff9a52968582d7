"""Killing either side, on the real DSH."""

import random
import signal
import time

import pytest

from tests.integration.dsh.directives import doing, held_for, rounds, subagent, unique, write
from tests.support import RealDsh, Service, eventually


@pytest.fixture(scope="module")
def dsh(model, tmp_path_factory):
    with RealDsh(tmp_path_factory.mktemp("mortal"), model) as dsh:
        yield dsh


def test_a_result_that_arrives_while_the_service_is_dead_is_collected(service, model, dsh, project):
    gate = unique("gate")
    todo_id = service.create("Outlives", project, note=f'@hold {gate} {write("a.txt", "a")} @say "Done alone."')
    eventually(lambda: model.calls_about(gate))
    session_id = service.todo(todo_id)["sessionId"]
    service.kill()
    model.release(gate)
    eventually(lambda: not dsh.sessions()[session_id]["running"])
    dsh.prompt(session_id, f'{gate}-chat @say "Not the result."')
    eventually(lambda: model.calls_about(f"{gate}-chat"))

    service.start()
    assert service.wait_for(todo_id, "review")["attempts"] == 1
    (round_,) = rounds(service, todo_id)
    assert (round_["reply"], round_["files"][0]["path"], len(round_["prompts"])) == ("Done alone.", "a.txt", 1)


def test_killing_the_service_at_random_moments_prompts_each_todo_once(service, model, project):
    titles, moments = [unique(f"todo{number}") for number in range(12)], random.Random(7)
    ids = [service.create(title, project, note="@sleep 0.1", parked=True) for title in titles]
    service.post("release")
    for _ in range(6):
        reviewed = service.snapshot()["stats"]["review"]
        eventually(lambda before=reviewed: service.snapshot()["stats"]["review"] >= min(before + 1, len(ids)))
        time.sleep(moments.uniform(0, 0.25))
        service.kill()
        service.start()

    assert [service.wait_for(todo_id, "review")["attempts"] for todo_id in ids] == [1] * len(ids)
    assert [len(model.calls_about(title)) for title in titles] == [1] * len(ids)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "terminated"])
@pytest.mark.parametrize("work", [str, subagent], ids=["turn", "subagent"])
def test_when_dsh_dies_the_run_continues_in_its_session(service, model, dsh, project, how, work):
    gate = unique("never")
    first = service.create(gate, project, note=work(f"@hold {gate}"))
    eventually(lambda: any(call.end is None and "@tool" not in call.text for call in model.calls_about(gate)))
    session_id = service.wait_for(first, doing("background" if work is subagent else "thinking"))["sessionId"]
    dsh.stop(how)
    service.wait_for(first, doing("offline"))
    second = service.create("Elsewhere", project.parent)
    service.wait_for(second, held_for("offline"))

    dsh.start()
    todo = service.wait_for(first, "review")
    assert (todo["sessionId"], todo["attempts"]) == (session_id, 1)
    assert [prompt["kind"] for prompt in rounds(service, first)[0]["prompts"]] == ["todo", "interrupted"]
    assert gate in model.calls_about("You were interrupted")[-1].prompts[0]
    service.wait_for(second, "review")


def test_a_send_back_keeps_its_context_after_both_sides_restart(model, dsh, project, tmp_path):
    title, feedback = unique("task"), unique("feedback")
    with Service(tmp_path / "home", dsh=dsh) as service:
        todo_id = service.create(title, project, note=write("a.txt", "a\n"))
        session_id = service.wait_for(todo_id, "review")["sessionId"]
        dsh.restart()
        service.restart()

        service.post("sendBack", id=todo_id, suggestion=feedback)
        assert service.wait_for(todo_id, "review")["sessionId"] == session_id
        assert title in model.calls_about(feedback)[0].prompts[0]
        assert service.get(f"v1/todos/{todo_id}/rounds/1/diff")["diff"]["files"][0]["hunks"][0]["lines"] == ["+a"]
