"""Commands that follow a run on the real DSH, or look into the running service."""

import json
import re
import shlex
import signal
from dataclasses import replace

import psutil
import pytest

from dsh_queue.actors.views.diagnosis import Diagnosis
from dsh_queue.api.cli.commands.actors import say_diagnosis
from dsh_queue.api.cli.output import terminal
from dsh_queue.api.cli.replies import read_as
from tests.integration.cli.driver import Cli
from tests.support import Service, eventually


def test_wait_prints_the_reply_on_stdout_and_progress_on_stderr(cli):
    result = cli("add", '@say "All done."', "--wait")
    assert result.stdout == "All done.\n"
    assert re.fullmatch(r"Added \w{8} to .*\nreview\n", result.stderr, re.DOTALL)


def test_wait_exits_with_1_when_the_todo_fails(cli):
    reply = cli.json("add", "Too long @truncate", "--wait", exits=1)
    assert (reply["ok"], reply["todo"]["errorCode"]) == (False, "max-tokens")


def test_wait_ends_when_its_todo_is_removed(cli):
    with cli.running("add", "Never", "--parked", "--wait") as waiting:
        waiting.wait_for("parked until you release it")
        cli("rm", cli.todos()[0]["id"])
        assert waiting.exit_code() == 1
        assert "was removed" in waiting.text


def test_ctrl_c_ends_the_wait_and_not_the_todo(cli, model):
    with cli.running("add", "Slow @hold cli-interrupt", "--wait", columns=80) as waiting:
        waiting.wait_for("running")
        waiting.process.send_signal(signal.SIGINT)
        assert waiting.exit_code() == 130
        assert "The todo goes on" in waiting.text
        assert "Traceback" not in waiting.text
    model.release("cli-interrupt")
    cli.service.wait_for(cli.todos()[0]["id"], "review")


def test_wait_shows_a_question_and_the_command_that_answers_it(cli, model):
    question = {"id": "q", "question": "Which colour?", "options": [{"label": "Red"}, {"label": "Teal"}]}
    with cli.running(
        "add", f"cli-ask @tool ask_user_question {json.dumps({'questions': [question]})}", "--wait"
    ) as waiting:
        waiting.wait_for(" ANSWER")
        assert "- Teal" in waiting.text
        suggested = shlex.split(re.search(r"dsh-queue (answer .*) ANSWER", waiting.text)[1])
        assert "takes 1 answer" in cli(*suggested, "--allow", exits=1).stderr
        cli(*suggested, "teal")
        assert waiting.exit_code() == 0
    assert "Teal" in str(model.calls_about("cli-ask")[-1].results)


@pytest.mark.parametrize("decision", ["--allow", "--reject"])
def test_an_approval_is_shown_in_full_and_answered(cli, tmp_path, decision):
    command = f"touch approved # {'long ' * 40}end"
    call = {
        "command": command,
        "description": "Touch",
        "sandbox_permissions": "danger-full-access",
        "justification": "Why",
    }
    todo_id = cli.add("Asks", "--note", f"@tool bash {json.dumps(call)}")
    cli.service.wait_for(todo_id, lambda todo: todo["needs"] and todo["needs"][0]["command"])
    assert f"Needs your approval: bash\n  {command}\n" in cli("show", todo_id).stdout
    assert cli.json("answer", todo_id, "--need", "another", decision, exits=1)["code"] == "unknown-need"
    cli("answer", todo_id, decision)
    cli.service.wait_for(todo_id, "review")
    assert (tmp_path / "approved").exists() == (decision == "--allow")


def test_watch_draws_changes_and_gives_the_screen_back(cli, model):
    with cli.running("watch", "-w", ".", columns=60) as watching:
        cli.add("看一看 @hold cli-watch")
        watching.wait_for("running  \x1b[0m  看一看")
        model.release("cli-watch")
        watching.wait_for("review   \x1b[0m  看一看")
        watching.process.send_signal(signal.SIGINT)
        assert watching.exit_code() == 0
        assert "\x1b[?1049l" in watching.text


def test_watch_prints_frames_as_json_lines(cli):
    with cli.running("watch", "--json") as watching:
        watching.wait_for("\n")
        todo_id = cli.add("Framed", "--parked")
        watching.wait_for(todo_id)
        assert json.loads(watching.text.partition("\n")[0])["type"] == "snapshot"


def test_watch_outlives_a_restart_and_doctor_and_notices_explain_a_service_without_dsh(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "board.json").write_text('{"todos": ["stray"]}')
    cli = Cli(home)
    with Service(home) as service, cli.running("watch") as watching:
        watching.wait_for("DSH is not connected")
        service.kill()
        watching.wait_for("The service is not answering")
        service.restart()
        cli.add("Back again", "-w", tmp_path)
        watching.wait_for("Back again  pending: DSH is not connected")

        assert re.search(r"problem +dsh +not connected.*\n +Start DSH", cli("doctor", exits=1).stdout)
        assert "  row 1: is not an object" in cli("notices", "--dismiss").stdout
        assert cli("notices").stdout == "There are no notices.\n"

        (home / "board.db-wal").unlink()
        assert re.search(r"problem +database +\S+-wal has\s+been\s+deleted", cli("doctor", exits=1).stdout)
        cli.add("Puts it back", "-w", tmp_path)
        assert re.search(r"ok +database", cli("doctor", exits=1).stdout)


def test_doctor_passes_a_healthy_service_and_explains_a_refused_key(cli, model):
    verdicts = {check["name"]: check["verdict"] for check in cli.json("doctor")["checks"]}
    assert verdicts.items() >= {"service": "ok", "dsh": "ok", "bridge": "note", "key": "ok", "database": "ok"}.items()

    model.outage = 401
    todo_id = cli.add("Refused at first")
    eventually(lambda: cli.service.get("v1/board")["board"]["hold"], "a provider hold")
    assert re.search(
        r"problem +key +the provider refuses work.*\n +Enter a valid API key", cli("doctor", exits=1).stdout
    )
    assert "The board is on hold" in cli("list").stdout
    model.outage = None
    cli("resume")
    cli.service.wait_for(todo_id, "review")


def test_list_and_doctor_explain_a_result_that_the_disk_will_not_take(cli, model):
    todo_id = cli.add("Unsaved @hold cli-disk")
    eventually(lambda: model.calls_about("cli-disk"), "the model's request")
    service = psutil.Process(cli.service.process.pid)
    limits = service.rlimit(psutil.RLIMIT_FSIZE)
    service.rlimit(psutil.RLIMIT_FSIZE, (1, limits[1]))
    try:
        model.release("cli-disk")
        cli.service.wait_for(todo_id, lambda todo: todo["activity"]["kind"] == "storage")
        assert "waiting for disk space" in cli("list").stdout
        assert re.search(r"problem +database +it cannot be written", cli("doctor", exits=1).stdout)
    finally:
        service.rlimit(psutil.RLIMIT_FSIZE, limits)
    cli.service.wait_for(todo_id, "review")


def test_actors_shows_who_holds_a_directory_and_who_waits(cli, model, tmp_path):
    cli.service.wait_for(cli.add("Holds @hold cli-actors"), "running")
    behind = cli.add("Waits", "--global")
    cli.service.wait_for(behind, lambda todo: todo["hold"])
    shown = cli("actors", tmp_path).stdout
    model.release("cli-actors")
    assert re.search(r"\.py:\d+ in \w+", shown)
    assert re.search(r"mailbox \d+/\d+ \(peak \d+\), \d+ handled", shown)
    assert re.search(rf"held by +workspace:{re.escape(str(tmp_path))}\n(?s:.*)waiting +global\n", shown)
    cli.service.wait_for(behind, "review")


def test_a_stuck_actor_is_listed_first_however_many_there_are(cli, capsys):
    diagnosis = read_as(Diagnosis, cli.json("actors"))
    stuck = replace(diagnosis.actors[0], name="wedged", handling="Create", handling_ms=60_000)
    terminal.console.cache_clear()
    say_diagnosis(replace(diagnosis, actors=(*diagnosis.actors, stuck)), "", 1)
    assert re.search(r"Actors\n  wedged .*STUCK\n.*\n +handling Create for 60,000 ms", capsys.readouterr().out)
