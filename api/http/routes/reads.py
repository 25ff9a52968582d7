"""Reading the board. Each answer comes from one revision of it, and none holds up the loop, however large it is."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import islice
from typing import TypeVar

import trio
from quart import Blueprint, Response, request

from dsh_queue.actors.rules.commands import validate
from dsh_queue.actors.rules.record import Json, to_json
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.todo import Todo
from dsh_queue.api.http import openapi
from dsh_queue.api.http import replies as r
from dsh_queue.api.http.bodies import json_reply, streamed_reply
from dsh_queue.api.http.context import system
from dsh_queue.api.http.markdown import render_markdown

T = TypeVar("T")

SEARCHED_PER_STEP = 500
WRITTEN_PER_STEP = 100

blueprint = Blueprint("reads", __name__)


@blueprint.get("/api")
async def whole_board() -> Response:
    query = validate(r.SessionQuery, request.args.to_dict())
    return streamed_reply((await system().snapshot()).whole_board_json(query.session))


@blueprint.get("/v1/board")
async def board() -> Response:
    seen = await system().snapshot()
    reply = r.BoardReply(revision=seen.revision, now=seen.now, stats=seen.stats, dsh=seen.dsh, board=seen.board)
    return json_reply(reply)


@blueprint.get("/v1/queues")
async def queues() -> Response:
    return streamed_reply(_listing('{"ok":true,"queues":', (await system().snapshot()).queue_views()))


@blueprint.get("/v1/todos")
async def todos() -> Response:
    query = validate(r.TodoQuery, {**request.args.to_dict(), "status": request.args.getlist("status")})
    snapshot = await system().snapshot()
    found: list[Todo] = []
    for batch in _batches(snapshot.todos, SEARCHED_PER_STEP):
        found += filter(query.matches, batch)
        await trio.lowlevel.checkpoint()
    page = found[query.offset : query.offset + query.limit]
    return streamed_reply(_listing(f'{{"ok":true,"total":{len(found)},"todos":', map(snapshot.view, page)))


@blueprint.get("/v1/todos/<id>")
async def todo(id: str) -> Response:
    return json_reply(r.TodoViewReply(todo=await system().todo(id)))


@blueprint.get("/v1/todos/<id>/rounds")
async def rounds(id: str) -> Response:
    stored = await system().rounds(id)
    # Rendering a long reply would hold up the loop.
    views = await trio.to_thread.run_sync(lambda: tuple(map(_with_html, stored)), abandon_on_cancel=True)
    return json_reply(r.RoundsReply(rounds=views))


@blueprint.get("/v1/todos/<id>/rounds/<int(max=1000000000):number>/diff")
async def diff(id: str, number: int) -> Response:
    return json_reply(r.DiffReply(diff=await system().diff(id, number)))


@blueprint.get("/v1/todos/<id>/overlaps")
async def overlaps(id: str) -> Response:
    return json_reply(r.OverlapsReply(overlaps=await system().overlaps(id)))


@blueprint.get("/v1/choices")
async def choices() -> Response:
    query = validate(r.SessionQuery, request.args.to_dict())
    return json_reply(r.ChoicesReply(choices=await system().choices(query.session)))


@blueprint.get("/v1/openapi.json")
async def description() -> Json:
    return await trio.to_thread.run_sync(openapi.document)


@blueprint.get("/debug/actors")
async def actors() -> Response:
    return json_reply(system().diagnose())


def _with_html(stored: Round) -> r.RoundView:
    same = {field.name: getattr(stored, field.name) for field in fields(stored)}
    return r.RoundView(**same, reply_html=render_markdown(stored.reply))


def _listing(opening: str, records: Iterable[object]) -> Iterator[str]:
    """A JSON object in pieces: `opening`, then the list that is its last value."""
    yield f"{opening}["
    for index, batch in enumerate(_batches(records, WRITTEN_PER_STEP)):
        yield ("," if index else "") + ",".join(map(to_json, batch))
    yield "]}"


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
