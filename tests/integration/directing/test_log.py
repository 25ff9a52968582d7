"""A round's log, finished and live, from the real DSH."""

import json
from contextlib import contextmanager

from dsh_queue.actors.rules.log_entries import ENTRY_CHARACTERS
from tests.integration.dsh.directives import shell, subagent, tool, unique, write
from tests.support import Service, eventually


def log(service, todo_id, number=1, **query):
    return service.get(f"v1/todos/{todo_id}/rounds/{number}/log", **query)


def kinds(page):
    return [entry["kind"] for entry in page["entries"]]


@contextmanager
def watching(service, todo_id, **query):
    with service.http.stream("GET", f"v1/todos/{todo_id}/rounds/1/log/live", params=query) as response:
        assert response.headers["content-type"] == "text/event-stream"
        yield (json.loads(row.removeprefix("data: ")) for row in response.iter_lines() if row)


def watchers(service):
    return json.dumps(service.get("debug/actors")).count('"live log"')


def test_a_finished_round_shows_the_commands_that_ran_and_no_other_rounds(service, cli, tmp_path):
    steps = [shell("echo checked; exit 3"), shell("seq 3000"), tool("read", file_path="absent"), '@say "All pass."']
    todo_id = service.create("Test it", tmp_path, note=" ".join(steps), permission="danger-full-access")
    service.wait_for(todo_id, "review")
    service.post("sendBack", id=todo_id, suggestion='@say "Second \\u001b[2J round"')
    service.wait_for(todo_id, lambda todo: (todo["status"], todo["attempts"]) == ("review", 2))

    first = log(service, todo_id)
    assert kinds(first) == ["prompt", *["call", "result"] * 3, "reply"]
    assert (first["more"], first["running"]) == (False, False)
    _, call, exited, _, long, _, missing, reply = first["entries"]
    assert (call["tool"], call["summary"], call["callId"]) == ("bash", "echo checked; exit 3", exited["callId"])
    assert exited["text"] == "checked\n[exit code: 3]"
    assert [each["failed"] for each in (exited, long, missing)] == [True, False, True]
    assert long["omitted"] > 0 and len(long["text"]) < ENTRY_CHARACTERS + 10
    assert long["text"].startswith("1\n2\n") and "2999\n3000" in long["text"][-40:]
    assert reply["text"] == "All pass."
    assert kinds(log(service, todo_id, 2)) == ["prompt", "reply"]

    paged, page = [], log(service, todo_id, limit=3)
    while page["more"]:
        paged[:0] = page["entries"]
        page = log(service, todo_id, limit=3, before=paged[0]["seq"])
    assert page["entries"] + paged == first["entries"]
    assert log(service, todo_id, after=missing["seq"])["entries"] == [reply]

    printed = cli("log", todo_id, "--round", 1).stdout
    assert "echo checked; exit 3" in printed and "[exit code: 3]" in printed and "more lines (--full)" in printed
    assert " 500\n" in cli("log", todo_id, "--round", 1, "--full").stdout
    assert "Second \\x1b[2J round" in cli("log", todo_id).stdout
    assert "no round 3" in cli("log", todo_id, "--round", 3, exits=1).stderr
    assert service.http.get(f"v1/todos/{todo_id}/rounds/3/log/live").status_code == 404


def test_the_command_line_prints_a_log_of_several_pages_once_and_in_order(service, cli, tmp_path, monkeypatch):
    todo_id = service.create("Long", tmp_path, note=" ".join(write(f"{number}.txt", "x") for number in range(4)))
    service.wait_for(todo_id, "review")
    monkeypatch.setattr("dsh_queue.api.cli.commands.log.PAGE_ENTRIES", 3)

    for flags in ([], ["-f"]):
        printed = cli("log", todo_id, "--json", *flags).stdout
        assert list(map(json.loads, printed.splitlines())) == log(service, todo_id)["entries"]


def test_a_subagents_work_is_in_a_log_of_its_own(service, tmp_path):
    todo_id = service.create("Delegate", tmp_path, note=subagent(write("child.txt", "x") + ' @say "Child done."'))
    service.wait_for(todo_id, "review")

    parent = log(service, todo_id)["entries"]
    (started,) = (entry for entry in parent if entry["kind"] == "subagent")
    assert started["text"] == "Helper"
    assert any(entry["kind"] == "notice" and "Child done." in entry["text"] for entry in parent)
    child = log(service, todo_id, subagent=started["subagent"])
    assert kinds(child) == ["prompt", "call", "result", "reply"]
    assert child["entries"][1]["summary"] == "child.txt"
    assert service.http.get(f"v1/todos/{todo_id}/rounds/1/log?subagent=nobody").status_code == 404


def test_text_arrives_as_it_is_written_for_an_early_watcher_and_a_late_one(service, model, cli, tmp_path):
    start, finish = unique("start"), unique("finish")
    note = f'@hold {start} {write("a.txt", "a")} @stream {finish} @say "One two three"'
    todo_id = service.create("Stream", tmp_path, note=note)
    eventually(lambda: model.calls_about(start))
    seen = []

    def until_two_words(pages):
        for page in pages:
            seen.extend(page["entries"])
            if page["draft"] == {"kind": "reply", "text": "One two"}:
                return
        raise AssertionError("the stream ended first")

    with watching(service, todo_id) as early, cli.running("log", "-f", todo_id, columns=100) as terminal:
        seen += next(early)["entries"]
        model.release(start)
        until_two_words(early)
        terminal.wait_for("a.txt")
        eventually(lambda: "One two" in terminal.text.rpartition("a.txt")[2], lambda: terminal.text)
        revision = service.get("v1/board")["revision"]
        with watching(service, todo_id, after=seen[-1]["seq"]) as late:
            until_two_words(late)
        assert service.get("v1/board")["revision"] == revision
        eventually(lambda: watchers(service) == 2)  # the late watcher has left, and so has its task

        model.release(finish)
        *_, last = pages = list(early)
        assert terminal.exit_code() == 0
    assert (last["running"], last["draft"]) == (False, None)
    assert seen + [entry for page in pages for entry in page["entries"]] == log(service, todo_id)["entries"]
    eventually(lambda: watchers(service) == 0)


def test_a_stopped_round_ends_the_live_log_and_says_how(service, model, tmp_path):
    gate = unique("gate")
    todo_id = service.create("Stop me", tmp_path, note=f"@hold {gate}")
    eventually(lambda: model.calls_about(gate))
    with watching(service, todo_id) as pages:
        next(pages)
        service.post("stop", id=todo_id)
        entries = [entry for page in pages for entry in page["entries"]]
    model.release(gate)
    assert (entries[-1]["kind"], entries[-1]["text"]) == ("end", "cancelled")


def test_following_goes_on_after_the_service_is_killed(dsh, model, cli, tmp_path):
    gate = unique("gate")
    with Service(tmp_path / "home", dsh=dsh) as service:
        todo_id = service.create("Survive", tmp_path, note=f'{write("once.txt", "x")} @hold {gate} @say "Back."')
        cli.home = service.home
        with cli.running("log", "-f", "--json", todo_id) as pipe:
            pipe.wait_for('"result"')
            service.kill()
            service.start()
            model.release(gate)
            assert pipe.exit_code() == 0
            printed = [json.loads(row) for row in pipe.text.splitlines() if row.startswith("{")]
        assert [entry["kind"] for entry in printed] == ["prompt", "call", "result", "reply"]
