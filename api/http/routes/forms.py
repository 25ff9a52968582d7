"""What a form asks before it sends anything: the defaults, and which directory a typed path names."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import trio

from dsh_queue.actors.host.folders import completions
from dsh_queue.actors.rules.commands import Done, Input
from dsh_queue.actors.rules.model import fields as f
from dsh_queue.actors.rules.record import record
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.settings import QueueSettings
from dsh_queue.api.http.context import system
from dsh_queue.api.http.routing import route

T = TypeVar("T")


class PathQuery(Input):
    path: f.PathText = ""
    """As the user typed it. It may start with `~`, or be relative to the default directory."""


@record
class DefaultsReply(Done):
    directory: str
    """Where a todo runs if it names no directory."""
    settings: QueueSettings
    """Those of a queue that has never been configured."""


@record
class DirectoryReply(Done):
    directory: str


@record
class FoldersReply(Done):
    folders: tuple[str, ...]


@route("GET", "/v1/defaults", "getDefaults")
async def defaults() -> DefaultsReply:
    """The default directory, and a new queue's settings."""
    return DefaultsReply(directory=await _off_the_loop(system().real_path, ""), settings=QueueSettings())


@route("GET", "/v1/directory", "resolveDirectory")
async def directory(query: PathQuery) -> DirectoryReply:
    """The real path of a typed directory, which is what its queue goes by."""
    path = await _off_the_loop(system().real_path, query.path)
    if not await _off_the_loop(os.path.isdir, path):
        raise Refusal("no-directory", f"there is no directory {path!r}")
    return DirectoryReply(directory=path)


@route("GET", "/v1/folders", "listFolders")
async def folders(query: PathQuery) -> FoldersReply:
    """The folders that complete a half-typed path."""
    return FoldersReply(folders=await _off_the_loop(partial(completions, real_path=system().real_path), query.path))


async def _off_the_loop(look_up: Callable[[str], T], path: str) -> T:
    return await trio.to_thread.run_sync(look_up, path, abandon_on_cancel=True)
