"""Steering, judged by what the model received from the real DSH."""

from tests.integration.dsh.directives import doing, rounds, unique, write
from tests.support import Service, eventually


def times_given(model, words):
    """In the longest history that the model was sent."""
    return max((sum(words in prompt for prompt in call.prompts) for call in model.calls), default=0)


def steering(service, todo_id):
    return [(each["text"], each["delivery"]) for each in rounds(service, todo_id)[-1]["steering"]]


def held_todo(service, model, directory, **fields):
    gate = unique("gate")
    todo_id = service.create("Steer me", directory, note=f"{write('before.txt', 'x')} @hold {gate}", **fields)
    eventually(lambda: len(model.calls_about(gate)) == 2)
    return todo_id, gate


def test_messages_enter_the_turn_in_order_and_the_round_has_their_work(service, model, cli, tmp_path):
    todo_id, gate = held_todo(service, model, tmp_path)
    first, second = unique("first"), f'{write("steered.txt", "y")} @say "Changed course."'
    cli("steer", todo_id, first)
    for _ in range(2):
        assert service.post("steer", id=todo_id, text=second, requestId=gate)["ok"]
    eventually(lambda: steering(service, todo_id) == [(first, "delivered"), (second, "delivered")])
    model.release(gate)
    assert service.wait_for(todo_id, "review")["steering"] == []

    (last_call,) = (call for call in model.calls if first in call.prompts and call.results)
    assert last_call.prompts[1:] == [first, second]
    (round_,) = rounds(service, todo_id)
    assert (round_["reply"], len(round_["prompts"])) == ("Changed course.", 1)
    assert sorted(file["path"] for file in round_["files"]) == ["before.txt", "steered.txt"]
    log = service.get(f"v1/todos/{todo_id}/rounds/1/log")["entries"]
    assert [entry["text"] for entry in log if entry["kind"] == "steering"] == [first, second]
    assert first in cli("show", todo_id).stdout
    assert service.post("steer", id=todo_id, text="Too late")["code"] == "wrong-state"


def test_a_message_during_the_check_reopens_the_work_and_the_check_runs_again(service, tmp_path):
    todo_id = service.create("Check me", tmp_path, check="test -f fix.txt || sleep 600")
    service.wait_for(todo_id, doing("checking"))
    service.post("steer", id=todo_id, text=f'{write("fix.txt", "x")} @say "Fixed."')
    service.wait_for(todo_id, "review")

    (round_,) = rounds(service, todo_id)
    assert (round_["reply"], [check["exitCode"] for check in round_["checks"]]) == ("Fixed.", [0])
    assert round_["tokens"]["input"] == 300


def test_a_message_that_a_stop_overtakes_is_marked_missed_and_never_reaches_a_later_round(service, model, tmp_path):
    todo_id, gate = held_todo(service, model, tmp_path)
    words = unique("overtaken")
    service.post("steer", id=todo_id, text=words)
    eventually(lambda: steering(service, todo_id) == [(words, "delivered")])
    service.post("stop", id=todo_id)
    eventually(lambda: steering(service, todo_id) == [(words, "missed")])
    model.release(gate)
    service.post("sendBack", id=todo_id, suggestion="Again")
    service.wait_for(todo_id, "review")
    assert times_given(model, words) == 0


def test_a_message_arrives_once_when_the_service_is_killed_straight_after_taking_it(dsh, model, tmp_path):
    (tmp_path / "project").mkdir()
    words = unique("once")
    with Service(tmp_path / "home", dsh=dsh) as service:
        todo_id, gate = held_todo(service, model, tmp_path / "project")
        assert service.post("steer", id=todo_id, text=words)["ok"]
        service.kill()
        service.start()
        eventually(lambda: steering(service, todo_id) == [(words, "delivered")])
        model.release(gate)
        service.wait_for(todo_id, "review")
    assert times_given(model, words) == 1
