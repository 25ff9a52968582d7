"""`actors`: the service's own view of its tasks, its actors and the directories they wait for."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from rich.padding import Padding
from rich.text import Text
from rich.tree import Tree
from typer import Argument, Option

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.views.diagnosis import ActorView, Diagnosis, DirectoryView, TaskView
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.output import wording
from dsh_queue.api.cli.output.terminal import block, console, line, say, say_json
from dsh_queue.api.cli.replies import read_as

STUCK_MS = 5_000
_MOST_SHOWN = 40


def actors(
    name: Annotated[str, Argument(metavar="NAME", help="Only actors with this in their name, in detail.")] = "",
    everything: Annotated[bool, Option("--all", "-a", help=f"Do not stop at {_MOST_SHOWN} of a kind.")] = False,
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    data = Client(home).get("debug/actors")
    if as_json:
        say_json(data)
    else:
        say_diagnosis(read_as(Diagnosis, data), name, None if everything else _MOST_SHOWN)


def say_diagnosis(diagnosis: Diagnosis, name: str, most: int | None) -> None:
    # Trouble first, so that it is never among what is left out.
    chosen = sorted(
        (actor for actor in diagnosis.actors if name in actor.name), key=lambda actor: not _is_troubled(actor)
    )
    if not chosen:
        raise Refusal("not-found", f"no actor has {name} in its name. A queue has one only while it has todos")
    say(Text("Tasks", "bold"))
    for task in _subtrees(diagnosis.tree, name):
        console().print(Padding.indent(_tree(task, most), 2))
    say("", Text("Actors", "bold"))
    for actor in chosen[:most]:
        _say_actor(actor, in_detail=bool(name) or _is_troubled(actor))
    _say_how_many_more(chosen, most)
    directories = [
        place for place in diagnosis.directories if name in " ".join([place.path, *place.held_by, *place.waiting])
    ]
    if directories:
        say("", Text("Directories", "bold"))
    for directory in sorted(directories, key=lambda place: not place.waiting)[:most]:
        _say_directory(directory)
    _say_how_many_more(directories, most)


def _subtrees(task: TaskView, name: str) -> Iterator[TaskView]:
    if name in task.name:
        yield task
        return
    for nursery in task.nurseries:
        for child in nursery:
            yield from _subtrees(child, name)


def _tree(task: TaskView, most: int | None) -> Tree:
    """A task and everything under it. A task with several nurseries has a branch for each."""
    tree = Tree(Text("  ").join(filter(None, [line(task.name), line(task.waiting_at, "dim")])), guide_style="dim")
    nurseries = [nursery for nursery in task.nurseries if nursery]
    for nursery in nurseries:
        branch = tree if len(nurseries) == 1 else tree.add(Text("nursery"))
        branch.children += (_tree(child, most) for child in nursery[:most])
        if most is not None and len(nursery) > most:
            branch.add(Text(f"… and {len(nursery) - most:,} more"))
    return tree


def _say_actor(actor: ActorView, *, in_detail: bool) -> None:
    is_stuck = actor.handling_ms >= STUCK_MS
    say(
        Text.assemble(line(actor.name), line(f"  {actor.state}", "dim"), ("  STUCK" if is_stuck else "", "bold red")),
        indent=2,
    )
    mailbox = f"mailbox {actor.mailbox_depth}/{actor.mailbox_capacity} (peak {actor.mailbox_high_water})"
    slowest = f", slowest {actor.slowest} {actor.slowest_ms:,.1f} ms" if actor.slowest else ""
    facts = [line(f"{mailbox}, {actor.handled:,} handled{slowest}", "dim")]
    if actor.handling:
        facts.append(line(f"handling {actor.handling} for {actor.handling_ms:,.0f} ms", "red" if is_stuck else ""))
    if actor.restarts or actor.last_error:
        facts.append(block(f"{wording.counted(actor.restarts, 'restart')}; last error: {actor.last_error}", "red"))
    if in_detail and actor.recent:
        facts.append(line(f"recent: {', '.join(actor.recent)}"))
    say(*facts, indent=4)


def _say_directory(directory: DirectoryView) -> None:
    say(line(directory.path), indent=2)
    for label, names in [
        ("held by", directory.held_by),
        ("sessions", directory.sessions),
        ("waiting", directory.waiting),
    ]:
        if names:
            say(*map(line, names), indent=14, label=Text(f"    {label}", "dim"))


def _say_how_many_more(items: Sequence[object], most: int | None) -> None:
    if most is not None and len(items) > most:
        say(f"… and {len(items) - most:,} more; --all shows them.", indent=2)


def _is_troubled(actor: ActorView) -> bool:
    return actor.handling_ms >= STUCK_MS or actor.restarts > 0
