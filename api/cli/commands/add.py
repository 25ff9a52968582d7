"""Commands that write a todo: add, edit and move."""

from datetime import datetime
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.rules.todo import Todo
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client, read_as
from dsh_queue.api.cli.commands.review import carry_out
from dsh_queue.api.cli.commands.watch import wait_for
from dsh_queue.api.cli.output import wording
from dsh_queue.api.cli.output.terminal import line, say, say_json


def add(
    title: Annotated[list[str], Argument(metavar="TITLE", help="What to do.")],
    note: o.Note = None,
    workspace: o.Workspace = None,
    is_global: o.InGlobal = False,
    check: o.Check = None,
    after: o.After = None,
    not_before: o.NotBefore = None,
    parked: Annotated[bool, Option("--parked", help="Do not start until it is released.")] = False,
    permission: o.Permission = None,
    preset: o.Preset = None,
    wait: Annotated[bool, Option("--wait", help="Follow it, print the reply, and exit 1 if it fails.")] = False,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """Queue a todo for the current directory."""
    client = Client(home)
    reply = client.post(
        "create",
        title=" ".join(title),
        workspace=o.real_directory(workspace),
        queue="global" if is_global else "workspace",
        parked=parked,
        **_details(client, note, check, after, not_before, permission, preset),
    )
    todo = read_as(Todo, reply["todo"])
    if as_json and not wait:
        say_json(reply)
        return
    queue = client.queue(todo.queue_key)
    caveat = ", parked" if parked else f", which is {wording.pause_of(queue)}" if queue and queue.paused else ""
    added = f"Added {wording.short_id(todo.id)} to {wording.queue_name(todo.queue_key)}{caveat}"
    # With --wait, stdout is kept for the reply, so that it can be piped.
    say(line(added), stderr=wait)
    if not wait:
        say(*wording.warnings(client.summary()), stderr=True)
    elif not wait_for(client, todo.id, as_json=as_json):
        raise Exit(1)


def edit(
    todo_id: o.TodoId,
    title: Annotated[str | None, Option("--title", "-t", metavar="TEXT", help="A new title.")] = None,
    note: o.Note = None,
    workspace: o.Workspace = None,
    is_global: Annotated[bool | None, Option("--global/--no-global", help="Change its queue.")] = None,
    check: o.Check = None,
    after: o.After = None,
    not_before: o.NotBefore = None,
    parked: Annotated[bool | None, Option("--parked/--no-parked", help="Park or release it.")] = None,
    permission: o.Permission = None,
    preset: o.Preset = None,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """Change a todo that is not running. An empty value clears an option."""
    client = Client(home)
    changes = _details(client, note, check, after, not_before, permission, preset) | o.given(
        title=title,
        parked=parked,
        workspace=o.real_directory(workspace) if workspace else None,
        queue=None if is_global is None else "global" if is_global else "workspace",
    )
    if not changes:
        raise BadParameter("give something to change, such as --title")
    carry_out(client, "patch", [todo_id], "Changed", as_json, **changes)


def move(
    todo_id: o.TodoId,
    up: Annotated[bool, Option("--up", help="One place earlier.")] = False,
    down: Annotated[bool, Option("--down", help="One place later.")] = False,
    last: Annotated[bool, Option("--last", help="To the end of its queue.")] = False,
    before: Annotated[str | None, Option("--before", metavar="ID", help="In front of that todo.")] = None,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """Change a todo's place in its queue."""
    if sum([up, down, last, before is not None]) != 1:
        raise BadParameter("give one of --up, --down, --last and --before")
    client = Client(home)
    if up or down:
        carry_out(client, "move", [todo_id], "Moved", as_json, direction="up" if up else "down")
    else:
        before_id = None if before is None else client.find(before).id
        carry_out(client, "move", [todo_id], "Moved", as_json, before=before_id)


def _details(
    client: Client,
    note: str | None,
    check: str | None,
    after: list[str] | None,
    not_before: str | None,
    permission: str | None,
    preset: str | None,
) -> Json:
    return o.given(
        note=o.text_or_stdin(note),
        check=check,
        notBefore=None if not_before is None else o.moment(not_before, datetime.now()),
        after=client.ids(filter(None, after)) if after else None,
        permission=permission,
        agentPreset=preset,
    )
