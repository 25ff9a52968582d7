"""`log`: what a round said and did, and with `--follow` what it is doing."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated
from urllib.parse import quote

from rich.live import Live
from rich.text import Text
from typer import Option

from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.output.terminal import block, console, line, say, say_json

PAGE_ENTRIES = 200
FOLDED_LINES = 4
DRAFT_LINES = 12
LABEL_WIDTH = 20
RECONNECT_SECONDS = 60


def log(
    todo_id: o.TodoId,
    follow: Annotated[bool, Option("--follow", "-f", help="Keep printing until the round ends.")] = False,
    number: Annotated[int | None, Option("--round", metavar="N", min=1, help="Default: the latest.")] = None,
    subagent: Annotated[
        str, Option("--subagent", metavar="ID", help="That subagent's log, as this one names it.")
    ] = "",
    full: Annotated[bool, Option("--full", help="Print prompts, arguments and results unfolded.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON entry on each line.")] = False,
    home: o.Home = None,
) -> None:
    client = Client(home)
    todo = client.find(todo_id)
    if follow and number is None and todo.status == "pending":
        say("Waiting for it to start…", stderr=True)
        while (latest := client.find(todo.id)).status == "pending" and latest.attempts == todo.attempts:
            time.sleep(0.5)
        todo = latest
    if not (number or todo.attempts):
        raise Refusal("not-found", "this todo has not run yet, so it has no log")
    reader = _Reader(client, f"v1/todos/{quote(todo.id, safe='')}/rounds/{number or todo.attempts}/log", subagent)
    # The draft is redrawn as it grows, and then gives way to its entry. A pipe gets the entries alone.
    with Live(console=console(), transient=True, auto_refresh=False) as screen, suppress(KeyboardInterrupt):
        for page in reader.live_pages() if follow else [reader.page()]:
            screen.update(_draft(None if as_json else page["draft"]), refresh=True)
            for entry in reader.entries_through(page):
                if as_json:
                    say_json(entry, indent=None)
                else:
                    _print(entry, full=full)


class _Reader:
    def __init__(self, client: Client, path: str, subagent: str) -> None:
        self._client, self._path = client, path
        self._query: Json = {"subagent": subagent, "after": -1, "limit": PAGE_ENTRIES}

    def page(self, **bounds: int) -> Json:
        return self._client.get(self._path, **self._query, **bounds)

    def entries_through(self, page: Json) -> Iterator[Json]:
        """Every entry that has not been given yet, up to the end of `page`. Only two pages are held at a time."""
        ends: list[int] = []
        older = page
        while older["more"]:
            ends.append(older["entries"][0]["seq"])
            older = self.page(before=ends[-1])
        if ends:
            yield from older["entries"]
            for before in reversed(ends[:-1]):
                yield from self.page(before=before)["entries"]
        yield from page["entries"]
        if page["entries"]:
            self._query["after"] = page["entries"][-1]["seq"]

    def live_pages(self) -> Iterator[Json]:
        """Goes on from where it was after the service or DSH has restarted."""
        heard_at = time.monotonic()
        while True:
            try:
                for page in self._events():
                    yield page
                    heard_at = time.monotonic()
                    if not page["running"]:
                        return
            except Refusal as refusal:
                if refusal.code != "offline" or time.monotonic() - heard_at > RECONNECT_SECONDS:
                    raise
            time.sleep(1)

    def _events(self) -> Iterator[Json]:
        for row in self._client.stream("GET", f"{self._path}/live", self._query):
            if row.startswith(b"data: ") and row.endswith(b"\n"):
                event = json.loads(row.removeprefix(b"data: "))
                if not event["ok"]:
                    raise Refusal(event["code"], event["error"])
                yield event


def _draft(draft: Json | None) -> Text:
    if not draft:
        return Text()
    rows = block(draft["text"], "dim").wrap(console(), console().width)
    return Text("\n").join(rows[-DRAFT_LINES:])


def _print(entry: Json, *, full: bool) -> None:
    kind, text = entry["kind"], entry["text"].strip("\n")
    name = entry["tool"] if kind == "call" else "failed" if kind == "result" and entry["failed"] else kind
    style = "red" if entry["failed"] else "bold" if kind in ("call", "reply", "subagent") else "dim"
    if kind == "subagent":
        text = f"{text} (--subagent {entry['subagent']})"
    elif kind == "call" and not full:
        text = entry["summary"] or _folded(text)
    elif kind not in ("reply", "steering") and not full:
        text = _folded(text)
    label = Text.assemble((f"{datetime.fromtimestamp(entry['at'] / 1000):%H:%M:%S} ", "dim"), line(name, style), " ")
    say(block(text, "" if kind in ("call", "reply") else "dim"), label=label, indent=max(LABEL_WIDTH, label.cell_len))


def _folded(text: str) -> str:
    rows = text.split("\n")
    if len(rows) <= FOLDED_LINES + 1:
        return text
    half = FOLDED_LINES // 2
    return "\n".join([*rows[:half], f"… {len(rows) - FOLDED_LINES} more lines (--full)", *rows[-half:]])
