"""`doctor`: check each thing that a run depends on, and say what to do about what is wrong."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Literal

from rich.text import Text
from typer import Exit

from dsh_queue.actors.rules.record import record, to_dict
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.views.diagnosis import Diagnosis
from dsh_queue.actors.views.wire import TodoView
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client, Summary
from dsh_queue.api.cli.commands.actors import STUCK_MS
from dsh_queue.api.cli.output import wording
from dsh_queue.api.cli.output.terminal import line, say, say_json
from dsh_queue.api.cli.replies import read_as

Verdict = Literal["ok", "note", "problem"]

_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}


@record
class Finding:
    name: str
    verdict: Verdict
    detail: str
    advice: str


def _finding(name: str, verdict: Verdict, detail: str, advice: str = "") -> Finding:
    return Finding(name=name, verdict=verdict, detail=detail, advice=advice)


def doctor(as_json: o.AsJson = False, home: o.Home = None) -> None:
    findings = list(_examine(Client(home)))
    is_well = all(finding.verdict != "problem" for finding in findings)
    if as_json:
        say_json({"ok": is_well, "checks": list(map(to_dict, findings))})
    else:
        for finding in findings:
            label = Text.assemble((f"{finding.verdict:<8}", _STYLES[finding.verdict]), (finding.name, "bold"))
            say(*filter(None, [line(finding.detail), line(finding.advice, "cyan")]), indent=18, label=label)
    if not is_well:
        raise Exit(1)


def _examine(client: Client) -> Iterator[Finding]:
    try:
        # First, since this route answers even when an actor is stuck and the others would wait for it.
        service = _service(client, read_as(Diagnosis, client.get("debug/actors")))
    except Refusal as refusal:
        detail, _, advice = refusal.message.partition("\n")
        service = _finding("service", "problem", detail, advice)
    yield service
    summary = None if service.verdict == "problem" else client.summary()
    if summary:
        yield _dsh(client, summary)
    yield _bridge(client, is_running=summary is not None)
    if summary:
        yield _key(client, summary)
    yield _database(client)
    if summary:
        yield from _board(client, summary)


def _service(client: Client, diagnosis: Diagnosis) -> Finding:
    look = f"See: {client.command('actors')}"
    for actor in diagnosis.actors:
        if actor.handling_ms >= STUCK_MS:
            return _finding("service", "problem", f"{actor.name} is stuck on {actor.handling}", look)
    for actor in diagnosis.actors:
        if actor.restarts:
            return _finding("service", "note", f"{actor.name} has restarted: {actor.last_error}", look)
    return _finding("service", "ok", f"running at {client.address.url}")


def _dsh(client: Client, summary: Summary) -> Finding:
    if summary.dsh.connected:
        return _finding("dsh", "ok", f"connected to {summary.dsh.url}")
    serve = client.command("serve --dsh URL")
    advice = f"Start DSH. If it is running, restart the service with the address that DSH printed: {serve}"
    return _finding("dsh", "problem", ": ".join(filter(None, ["not connected", summary.dsh.error])), advice)


def _bridge(client: Client, *, is_running: bool) -> Finding:
    from dsh_queue.api.bridge.install import is_installed

    if is_running and client.get("/bridge/status")["connected"]:
        return _finding("bridge", "ok", "running inside DSH")
    if is_installed(client.home):
        return _finding(
            "bridge", "note", "installed, but not heard from", "Start DSH, or restart it to load the bridge."
        )
    return _finding(
        "bridge", "note", "not installed", f"To have the board inside your own DSH: {client.command('install')}"
    )


def _key(client: Client, summary: Summary) -> Finding:
    hold = summary.board.hold
    if summary.dsh.has_key is False or (hold and hold.code == "MISSING_CREDENTIAL"):
        advice = "Add one in DSH's settings, or start DSH with DEEPSEEK_API_KEY set. Waiting todos then start."
        return _finding("key", "problem", "DSH has no API key", advice)
    if hold:
        retry = f"The next try is at {wording.clock(hold.retry_at)}; to try now: {client.command('resume')}"
        advice = f"Check the key and the balance. {retry}"
        return _finding("key", "problem", f"the provider refuses work ({hold.code}): {hold.message}", advice)
    if summary.board.demo:
        return _finding("key", "ok", "none is needed: the model is scripted")
    if summary.dsh.has_key is None:
        return _finding("key", "note", "DSH has not said whether it has one")
    return _finding("key", "ok", "DSH has one")


def _database(client: Client) -> Finding:
    path = client.home / "board.db"
    if not path.exists():
        return _finding("database", "note", f"there is no {path} yet", "The service makes it at its first start.")
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            (result,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        return _finding("database", "problem", f"cannot read {path}: {error}", "Check its permissions and the disk.")
    except sqlite3.DatabaseError as error:
        result = str(error)
    if result != "ok":
        advice = "Restart the service: it sets the damaged file aside and restores the newest good backup."
        return _finding("database", "problem", f"{path} is damaged: {result}", advice)
    return _finding("database", "ok", f"{path} is sound")


def _board(client: Client, summary: Summary) -> Iterator[Finding]:
    queues = client.queues().values()
    running = read_as(list[TodoView], client.todos(status="running")["todos"])
    waits = [queue.hold.reason for queue in queues if queue.hold]
    if "storage" in [*waits, *(todo.activity.kind for todo in running if todo.activity)]:
        yield _finding("database", "problem", "it cannot be written", f"Free some disk space in {client.home}.")
    paused = sum(queue.paused for queue in queues)
    if summary.board.paused or paused:
        what = "the whole board" if summary.board.paused else wording.counted(paused, "queue")
        yield _finding("board", "note", f"paused: {what}", f"To go on: {client.command('resume --all')}")
    for notice in summary.board.notices:
        yield _finding("board", "note", notice.message, f"See: {client.command('notices')}")
