"""Commands about a todo's changes: diff, reject, restore, commit, accept and recheck."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from typer import Argument, BadParameter, Exit, Option, confirm

from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.output import changes, wording
from dsh_queue.api.cli.output.terminal import say, say_json, say_plain, say_refusal, say_unwrapped
from dsh_queue.api.cli.replies import view

if TYPE_CHECKING:
    from dsh_queue.actors.rules.replies import OperationReply
    from dsh_queue.actors.views.wire import TodoView

Paths = Annotated[list[str] | None, Argument(metavar="PATH", help="Only these files, as `show` names them.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would be written, and write nothing.")]
Message = Annotated[str | None, Option("--message", "-m", metavar="TEXT", help="The commit's; by default the title.")]
Reviewed = Annotated[int | None, Option("--round", metavar="N", help="Refuse if it has run again since that round.")]


def diff(
    todo_id: o.TodoId,
    number: Annotated[int | None, Option("--round", metavar="N", help="Only that round.")] = None,
    since: Annotated[int | None, Option("--since", metavar="N", help="Only the rounds after that one.")] = None,
    home: o.Home = None,
) -> None:
    client = Client(home)
    path = f"v1/todos/{quote(client.find(todo_id).id, safe='')}/patch"
    patch = client.request("GET", path, o.given(round=number, since=since))
    if sys.stdout.isatty():
        say_unwrapped(*map(changes.patch_line, patch.decode(errors="backslashreplace").split("\n")[:-1]))
    else:
        sys.stdout.buffer.write(patch)


def reject(
    todo_id: o.TodoId,
    paths: Paths = None,
    with_later: Annotated[bool, Option("--with-later", help="Also undo the later todos that built on it.")] = False,
    dry_run: DryRun = False,
    yes: Annotated[bool, Option("--yes", "-y", help="In a terminal, do not show the files and ask first.")] = False,
    number: Reviewed = None,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    client = Client(home)
    todo = client.find(todo_id)
    fields = o.given(id=todo.id, paths=_inside(todo, paths), withLater=with_later, round=number)
    try:
        if sys.stdin.isatty() and sys.stdout.isatty() and not (yes or dry_run or as_json):
            _report(client, client.post("reject", dryRun=True, **fields), "Would undo", as_json=False)
            if not confirm("Write these files?"):
                raise Exit(1)
        reply = client.post("reject", dryRun=dry_run, **fields)
    except Refusal as refusal:
        if refusal.todos and not paths:
            advice = client.command(f"reject {wording.short_id(todo.id)} --with-later")
            refusal.message += f"\nNothing was changed. To undo those too: {advice}"
        raise
    _report(client, reply, "Would undo" if dry_run else "Undid files of" if paths else "Rejected", as_json)
    if not (dry_run or as_json or reply["deferred"]):
        say_plain(f"To take it back: {client.command(f'restore {wording.short_id(todo.id)}')}" + _also(reply))


def restore(
    todo_id: o.TodoId,
    paths: Paths = None,
    with_later: Annotated[bool, Option("--with-later", help="Also restore the todos rejected with it.")] = False,
    dry_run: DryRun = False,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    client = Client(home)
    todo = client.find(todo_id)
    reply = client.post(
        "restore", **o.given(id=todo.id, paths=_inside(todo, paths)), withLater=with_later, dryRun=dry_run
    )
    _report(client, reply, "Would restore" if dry_run else "Restored", as_json)


def commit(ids: o.TodoIds, message: Message = None, as_json: o.AsJson = False, home: o.Home = None) -> None:
    _for_each(Client(home), "commit", ids, as_json, message=message)


def accept(
    ids: o.TodoIds,
    anyway: Annotated[bool, Option("--anyway", help="Even if it has failed.")] = False,
    commit: Annotated[bool | None, Option("--commit/--no-commit", help="One git commit for each todo.")] = None,
    message: Message = None,
    number: Reviewed = None,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    if message and commit is False:
        raise BadParameter("--message is for the commit, so it cannot go with --no-commit")
    commit = True if message else commit
    _for_each(Client(home), "accept", ids, as_json, anyway=anyway, commit=commit, message=message, round=number)


def recheck(todo_id: o.TodoId, as_json: o.AsJson = False, home: o.Home = None) -> None:
    client = Client(home)
    _report(client, client.post("recheck", id=client.find(todo_id).id), "The check passes. In review:", as_json)


def _for_each(client: Client, action: str, prefixes: Sequence[str], as_json: bool, **fields: object) -> None:
    """A mistyped id stops it before anything has changed. A refusal does not stop the todos after it."""
    any_refused = False
    for todo in {todo.id: todo for todo in map(client.find, prefixes)}.values():
        try:
            reply = client.post(action, id=todo.id, **o.given(**fields))
        except Refusal as refusal:
            refusal.message, any_refused = f"{wording.short_id(todo.id)}: {refusal.message}", True
            say_refusal(refusal, as_json=as_json)
            continue
        made = reply["todo"].get("commit", "")
        done = "Accepted" if action == "accept" else "Committed" if made != todo.commit else "Nothing new to commit in"
        _report(client, reply, done, as_json, f"  (commit {made[:10]})" if made else "")
    if any_refused:
        raise Exit(1)


def _report(client: Client, answer: Json, done: str, as_json: bool, ending: str = "") -> None:
    if as_json:
        say_json(answer)
        return
    reply: OperationReply = view(answer)
    name = wording.short_id(reply.todo.id)
    if reply.deferred:
        say_plain(
            f"The directory of {name} is busy, so this goes next. For the result: {client.command(f'show {name}')}"
        )
        return
    say_plain(f"{done} {name}  {reply.todo.title}{ending}")
    for other in map(client.find, reply.todos or ()):
        say_plain(f"and {wording.short_id(other.id)}  {other.title}")
    say(*map(changes.file_line, reply.files or ()), *changes.kept_lines(reply.kept or ()), indent=2)
    say_unwrapped(*changes.hunk_lines(reply.files or ()))


def _also(reply: Json) -> str:
    return " --with-later" if reply["todos"] else ""


def _inside(todo: TodoView, typed: list[str] | None) -> list[str] | None:
    """Paths from the todo's directory. One that leads to an existing file there from where it was typed counts too."""
    paths = []
    for path in typed or ():
        found = Path(o.real_directory(Path(path).parent), Path(path).name)
        is_there = os.path.lexists(found) and found.is_relative_to(todo.workspace)
        paths.append((found.relative_to(todo.workspace) if is_there else Path(path)).as_posix())
    return paths or None
