"""Questions and approvals, on the real DSH."""

import json

from tests.integration.dsh.directives import rounds, shell, tool

ESCALATE = {"sandbox_permissions": "danger-full-access", "justification": "Why"}


def test_with_nobody_there_a_question_is_left_to_the_model_and_an_approval_is_rejected(service, project):
    service.post("configure", queueKey=f"workspace:{project}", unattendedMinutes=0.005)
    question = tool("ask_user_question", questions=[{"id": "q", "header": "Database", "question": "Which?"}])
    todo_id = service.create("Asks", project, note=f"{shell('touch allowed.txt', **ESCALATE)} {question}")
    service.wait_for(todo_id, "review")

    (round_,) = rounds(service, todo_id)
    expected = [("approval", "touch allowed.txt"), ("question", "Database: Which?")]
    assert [(each["kind"], each["text"]) for each in round_["unanswered"]] == expected
    assert "use your judgement, and say what you assumed" in round_["reply"]
    assert not (project / "allowed.txt").exists()


def test_an_approval_inside_a_program_shows_its_command(service, project):
    arguments = json.dumps({"command": "touch allowed.txt", "description": "Run it", **ESCALATE})
    note = tool("run_code", code=f"await tools.bash({arguments})", description="Run it")
    todo_id = service.create("Asks", project, note=note, agentPreset="ptc")
    (need,) = service.wait_for(todo_id, lambda todo: todo["needs"])["needs"]
    assert need["command"] == "touch allowed.txt"
    service.post("answer", id=todo_id, needId=need["needId"], decision="allow")
    service.wait_for(todo_id, "review")
    assert (project / "allowed.txt").exists()


def test_two_questions_with_one_id_keep_their_headers_and_can_be_answered(service, project):
    questions = [{"id": "q", "header": header, "question": "Proceed?"} for header in ("Drop users", "Drop orders")]
    todo_id = service.create("Asks", project, note=tool("ask_user_question", questions=questions))
    (need,) = service.wait_for(todo_id, lambda todo: todo["needs"])["needs"]
    assert [each["header"] for each in need["questions"]] == ["Drop users", "Drop orders"]

    answers = [{"id": each["id"], "custom": f"Not {each['header']}"} for each in reversed(need["questions"])]
    assert service.post("answer", id=todo_id, needId=need["needId"], answers=answers)["ok"]
    service.wait_for(todo_id, "review")
    reply = rounds(service, todo_id)[0]["reply"]
    assert 0 < reply.index("Not Drop users") < reply.index("Not Drop orders")
