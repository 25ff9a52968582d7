"""Todos in and out of files: the routes that import and export, and moving in on the first start.

A file may be very large, so it is read on a worker thread. It then reaches the board as one command: all or nothing.
"""

import logging
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import trio
from quart import Response

from dsh_queue.actors.rules.commands import Adopt, CreateMany, Done, Input, NewTodo
from dsh_queue.actors.rules.model import fields as f
from dsh_queue.actors.rules.record import Millis, record
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.todo import QueueKind, Status, Todo
from dsh_queue.actors.system import System
from dsh_queue.api.http import context
from dsh_queue.api.http.bodies import json_reply, streamed_reply
from dsh_queue.api.http.routing import route
from dsh_queue.api.importing.board_json import FILE_NAME, read_board, write_board
from dsh_queue.api.importing.first_start import first_board
from dsh_queue.api.importing.listing import ListedTodo, Listing
from dsh_queue.api.importing.report import Format, Imported, ImportedTodo, ListFormat
from dsh_queue.api.importing.todo_list import decode, format_of, parse_list

log = logging.getLogger(__name__)


class ParseList(Input):
    """Read a Markdown list, plain lines or CSV, and add nothing."""

    text: str
    format: ListFormat | None = None


@record
class ParsedList(Done):
    todos: tuple[ListedTodo, ...]
    remarks: tuple[str, ...]


class ImportOptions(Input):
    """The query of `POST v1/import`, whose body is the file itself."""

    name: f.PathText = ""
    format: Format | None = None
    workspace: f.PathText = ""
    """For todos that name no directory, and where relative paths start."""
    queue: QueueKind = "workspace"
    start: bool = False
    dry_run: bool = False
    request_id: f.Name = ""


@route("POST", "/v1/parseList", "parseList")
async def parse_pasted_list(body: ParseList) -> ParsedList:
    """Read a pasted list, and add nothing."""
    listing = await trio.to_thread.run_sync(_read_pasted, body, _locator(context.system(), ""))
    return ParsedList(todos=tuple(listing.todos), remarks=tuple(listing.remarks))


@route("POST", "/v1/import", "import", reply=Imported)
async def import_file(query: ImportOptions, body: bytes) -> Response:
    """Add the todos of a file."""
    text = await trio.to_thread.run_sync(decode, body)
    kind = query.format or await trio.to_thread.run_sync(format_of, text, query.name)
    system = context.system()
    report = await (_import_board(system, text, query) if kind == "board" else _import_list(system, text, kind, query))
    return await trio.to_thread.run_sync(json_reply, report)


@route("GET", "/v1/export", "export", reply=dict)
async def export_board() -> Response:
    """The board as the original plugin's board.json."""
    system = context.system()
    pieces = write_board(tuple((await system.snapshot()).todos), default_directory=system.real_path("."))

    return streamed_reply(pieces)


def _read_pasted(pasted: ParseList, locate: Callable[[str], str]) -> Listing:
    kind = pasted.format or format_of(pasted.text)
    if kind == "board":
        raise Refusal("bad-file", "line 1: this is JSON, not a list. Add a board file with `dsh-queue import FILE`")
    listing = parse_list(pasted.text, kind)
    for todo in listing.todos:
        if todo.workspace:
            _directory_of(todo, locate)
    return listing


async def _import_list(system: System, text: str, kind: ListFormat, options: ImportOptions) -> Imported:
    locate = _locator(system, options.workspace)

    def read() -> tuple[Listing, tuple[NewTodo, ...]]:
        listing = parse_list(text, kind)
        return listing, tuple(
            NewTodo(
                title=todo.title,
                note=todo.note,
                workspace=_directory_of(todo, locate),
                queue=todo.queue or options.queue,
                parked=not options.start,
            )
            for todo in listing.todos
        )

    listing, todos = await trio.to_thread.run_sync(read)
    ids = [""] * len(todos)
    if not options.dry_run:
        reply = await system.execute(CreateMany(todos=todos, request_id=options.request_id))
        ids = [row["id"] for row in reply["todos"]]
    shown = (
        _shown(todo, todo_id, "pending", listed.line)
        for todo, todo_id, listed in zip(todos, ids, listing.todos, strict=False)
    )
    return Imported(
        format=kind, dry_run=options.dry_run, added=len(todos), todos=tuple(shown), remarks=tuple(listing.remarks)
    )


async def _import_board(system: System, text: str, options: ImportOptions) -> Imported:
    on_board = tuple((await system.snapshot()).todos)

    def read() -> tuple[Adopt, Imported]:
        board = read_board(text, now=_now(), locate=_locator(system, options.workspace))
        known = {todo.id for todo in on_board}
        new = [todo if options.start else _parked(todo) for todo in board.todos if todo.id not in known]
        return Adopt(todos=tuple(new), request_id=options.request_id), Imported(
            format="board",
            dry_run=options.dry_run,
            added=len(new),
            skipped=len(board.todos) - len(new),
            todos=tuple(_shown(todo, todo.id, todo.status, board.row_numbers[todo.id]) for todo in new),
            remarks=board.remarks,
        )

    command, report = await trio.to_thread.run_sync(read)
    if options.dry_run:
        return report
    # Another import may have added some of the same rows since the board was looked at.
    reply = await system.execute(command)
    return replace(report, added=reply["added"], skipped=report.added + report.skipped - reply["added"])


async def move_in(system: System, home: Path) -> None:
    """Take in the original plugin's board.json, once."""
    path = home / FILE_NAME
    if system.board_state().moved_in or not path.exists():
        return
    command = await trio.to_thread.run_sync(partial(first_board, path, now=_now(), locate=_locator(system, "")))
    (notice,) = command.notices
    log.log(logging.INFO if notice.kind == "imported" else logging.ERROR, "%s", notice.message)
    if not any(shown.message == notice.message for shown in system.board_state().notices):
        await system.execute(command)


def _locator(system: System, base: str) -> Callable[[str], str]:
    start = system.real_path(base or ".")
    return cache(lambda written: system.real_path(os.path.join(start, os.path.expanduser(written))))


def _directory_of(todo: ListedTodo, locate: Callable[[str], str]) -> str:
    directory = locate(todo.workspace)
    if not os.path.isdir(directory):
        raise Refusal("no-directory", f"line {todo.line}: no such directory: {directory}")
    return directory


def _shown(todo: Todo | NewTodo, todo_id: str, status: Status, line: int) -> ImportedTodo:
    return ImportedTodo(
        id=todo_id,
        title=todo.title,
        note=todo.note,
        queue=todo.queue,
        workspace=todo.workspace,
        status=status,
        parked=todo.parked,
        line=line,
    )


def _parked(todo: Todo) -> Todo:
    return replace(todo, parked=True) if todo.status == "pending" else todo


def _now() -> Millis:
    return time.time_ns() // 1_000_000
