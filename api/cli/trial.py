"""`doctor --try`: one tiny todo on the real model, to prove the key and the shell before the night."""

from __future__ import annotations

import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_queue.actors.rules.queue_keys import queue_key_for
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.findings import Finding
from dsh_queue.api.cli.output import wording
from dsh_queue.api.cli.replies import view

if TYPE_CHECKING:
    from dsh_queue.actors.views.wire import TodoView

TITLE = "Trial run for dsh-queue doctor"
NOTE = "Run exactly this with your shell tool, and use no other tool: echo ok > trial.txt\nThen answer with one word."
TRIAL_SECONDS = 180
DSH_START_SECONDS = 60
_POLL_SECONDS = 0.25


def wait_for_dsh(client: Client) -> None:
    """The embedded DSH takes some seconds to start, and a trial is often the first command after `service start`."""
    deadline = time.monotonic() + DSH_START_SECONDS
    with suppress(Refusal):  # `doctor` reports a missing service itself
        while (dsh := client.summary().dsh).embedded and not dsh.connected and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def try_a_todo(client: Client) -> Finding:
    """The todo and its directory are removed afterwards. Its session stays in DSH."""
    if client.summary().board.paused:
        return Finding("trial", "problem", "the board is paused", f"To go on: {client.command('resume')}")
    with tempfile.TemporaryDirectory(prefix="dsh-queue-trial-", ignore_cleanup_errors=True) as folder:
        created = view(client.post("create", title=TITLE, note=NOTE, workspace=folder)["todo"])
        try:
            if client.summary().board.hold:  # the user may have just mended its cause, so do not wait for the next try
                client.post("resume", queueKey=queue_key_for("workspace", created.workspace))
            return _follow(client, created.id, Path(folder, "trial.txt"))
        finally:
            for action in ("stop", "remove"):
                with suppress(Refusal):
                    client.post(action, id=created.id)


def _follow(client: Client, todo_id: str, proof: Path) -> Finding:
    deadline = time.monotonic() + TRIAL_SECONDS
    while True:
        todo, summary = client.find(todo_id), client.summary()
        if todo.status not in ("pending", "running"):
            return _judge(client, todo, proof)
        if todo.status == "pending" and (hold := summary.board.hold) and hold.retry_at > summary.now:
            return Finding("trial", "problem", f"the provider refused it: {hold.message}", wording.remedy(summary))
        if todo.needs:
            detail = f"the model answers, but its shell command needed you: {wording.why(todo)}"
            return Finding("trial", "problem", detail, "On Linux, see that bubblewrap is installed for DSH's sandbox.")
        if time.monotonic() > deadline:
            return Finding("trial", "problem", f"not done after {TRIAL_SECONDS} s: {wording.why(todo) or todo.status}")
        time.sleep(_POLL_SECONDS)


def _judge(client: Client, todo: TodoView, proof: Path) -> Finding:
    if todo.status == "failed":
        return Finding("trial", "problem", f"it failed: {todo.error}")
    if proof.exists():
        took = wording.duration(todo.review_at - todo.started_at)
        return Finding("trial", "ok", f"the model answered and ran a shell command, in {took}")
    reply = client.about(todo.id, "/rounds")["rounds"][-1]["reply"]
    return Finding("trial", "note", "the model answers, but the shell command was not run", f"It said: {reply[:300]}")
