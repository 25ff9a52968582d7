"""Reading a request's JSON, and making a JSON reply."""

import json
from collections.abc import AsyncIterator, Iterable
from typing import NoReturn

import trio
from quart import Response, request

from dsh_queue.actors.rules.record import Json, to_json
from dsh_queue.actors.rules.refusal import Refusal

JSON = "application/json"


async def json_object() -> Json:
    """The request's body, whatever its Content-Type says: `curl -d` labels JSON as a form."""
    try:
        body = json.loads(await request.get_data(), parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise Refusal("bad-json", f"the body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise Refusal("bad-json", "the body must be a JSON object")
    return body


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def json_reply(record: object) -> Response:
    return Response(to_json(record), content_type=JSON)


def streamed_reply(pieces: Iterable[str]) -> Response:
    """A reply too large to build in one step of the loop. Other tasks run between its pieces."""

    async def body() -> AsyncIterator[bytes]:
        for piece in pieces:
            yield piece.encode()
            await trio.lowlevel.checkpoint()

    return Response(body(), content_type=JSON)
