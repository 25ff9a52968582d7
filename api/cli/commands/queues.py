"""Commands for a queue or the whole board: release, pause, resume, clear and configure."""

from typing import Annotated

from rich.text import Text
from typer import BadParameter, Option

from dsh_queue.actors.rules.record import Json, to_dict
from dsh_queue.actors.rules.settings import QueueSettings
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.output import wording
from dsh_queue.api.cli.output.terminal import line, say, say_json, say_result


def release(
    ids: o.AnyTodoIds = None,
    workspace: o.OnlyWorkspace = None,
    is_global: o.OnlyGlobal = False,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """Let parked todos start."""
    client = Client(home)
    reply = client.post("release", queueKey=o.queue_key(workspace, is_global), ids=client.ids(ids) if ids else None)
    say_result(reply, f"Released {wording.counted(reply['released'], 'todo')}", as_json=as_json)


def pause(
    workspace: o.OnlyWorkspace = None, is_global: o.OnlyGlobal = False, as_json: o.AsJson = False, home: o.Home = None
) -> None:
    """Start nothing more, on the board or in one queue."""
    key = o.queue_key(workspace, is_global)
    say_result(
        Client(home).post("pause", queueKey=key), f"Paused {_scope(key)}; what is running goes on", as_json=as_json
    )


def resume(
    workspace: o.OnlyWorkspace = None,
    is_global: o.OnlyGlobal = False,
    everything: Annotated[bool, Option("--all", "-a", help="The board and every paused queue.")] = False,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """Undo a pause, and retry a provider hold now."""
    key = o.queue_key(workspace, is_global)
    if key and everything:
        raise BadParameter("give --all or one queue, not both")
    client = Client(home)
    reply = client.post("resume", queueKey=key)
    paused = [] if key else [queue.key for queue in client.queues().values() if queue.paused]
    sentence = f"Resumed {_scope(key)}"
    if everything:
        for other in paused:
            client.post("resume", queueKey=other)
        sentence += f" and {wording.counted(len(paused), 'queue')}"
    elif paused:
        sentence += f". Still paused: {wording.counted(len(paused), 'queue')}; --all resumes every queue too"
    say_result(reply, sentence, as_json=as_json)


def clear(
    workspace: o.OnlyWorkspace = None, is_global: o.OnlyGlobal = False, as_json: o.AsJson = False, home: o.Home = None
) -> None:
    """Delete the accepted todos."""
    reply = Client(home).post("clearAccepted", queueKey=o.queue_key(workspace, is_global))
    say_result(reply, f"Removed {wording.counted(reply['removed'], 'accepted todo')}", as_json=as_json)


def configure(
    max_running: Annotated[int | None, Option(min=0, metavar="N", help="Board: runs at once; 0 for no limit.")] = None,
    nested: Annotated[bool | None, Option(help="Board: a directory and those inside it count as one.")] = None,
    webhook: Annotated[str | None, Option(metavar="URL", help="Board: where to POST events.")] = None,
    workspace: o.OnlyWorkspace = None,
    is_global: o.OnlyGlobal = False,
    max_review: Annotated[int | None, Option(min=0, metavar="N", help="Queue: hold at N todos in review.")] = None,
    window: Annotated[str | None, Option(metavar="HOURS", help='Queue: "00:30-08:30 Asia/Shanghai".')] = None,
    check: Annotated[str | None, Option(metavar="COMMAND", help="Queue: the check for todos that have none.")] = None,
    check_limit: Annotated[float | None, Option(min=0, metavar="MINUTES", help="Queue: for each check.")] = None,
    time_limit: Annotated[float | None, Option(min=0, metavar="MINUTES", help="Queue: for each run.")] = None,
    pause_on_failure: Annotated[bool | None, Option(help="Queue: pause when a todo fails.")] = None,
    permission: Annotated[str | None, Option(metavar="NAME", help="Queue: the default permission.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="Queue: the default agent preset.")] = None,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """Show or change settings. 0 or an empty value clears one."""
    key = o.queue_key(workspace, is_global)
    for_board = o.given(maxRunning=max_running, nested=nested, webhook=webhook)
    for_queue = o.given(
        maxReview=max_review,
        check=check,
        checkLimitMinutes=check_limit,
        timeLimitMinutes=time_limit,
        pauseOnFailure=pause_on_failure,
        permission=permission,
        agentPreset=preset,
    ) | ({} if window is None else {"window": _window(window)})
    if for_queue and not key:
        raise BadParameter("that is a queue's setting: name the queue with --workspace DIR or --global")
    if for_board and key:
        raise BadParameter("that is the board's setting: leave out --workspace and --global")

    client = Client(home)
    if changes := for_board | for_queue:
        settings = client.post("configure", queueKey=key, **changes)["settings"]
    elif key:
        queue = client.queue(key)
        settings = to_dict(queue.settings if queue else QueueSettings())
    else:
        settings = to_dict(client.summary().board.settings)
    if as_json:
        say_json({"ok": True, "settings": settings})
        return
    say(line(f"Settings of {_scope(key)}", "bold"))
    for name, value in settings.items():
        shown = "the default" if name == "checkLimitMinutes" and not value else _setting(value)
        say(line(shown), indent=22, label=Text(f"  {_FLAGS.get(name, name)}", "dim"))


_FLAGS = {
    "maxRunning": "max-running",
    "maxReview": "max-review",
    "checkLimitMinutes": "check-limit",
    "timeLimitMinutes": "time-limit",
    "pauseOnFailure": "pause-on-failure",
    "agentPreset": "preset",
}


def _setting(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case {"start": start, "end": end, "timeZone": zone}:
            return f"{start}-{end} {zone}"
        case float() if value:
            return f"{value:g} minutes"
    return str(value or "none")


def _window(typed: str) -> Json | None:
    if not typed:
        return None
    hours, _, zone = typed.strip().partition(" ")
    start, _, end = hours.partition("-")
    if not (end and zone):
        raise BadParameter('give the hours and a time zone, as in "00:30-08:30 Asia/Shanghai"', param_hint="--window")
    return {"start": start, "end": end, "timeZone": zone}


def _scope(queue_key: str) -> str:
    return wording.queue_name(queue_key) if queue_key else "the board"
