"""Sending one websocket message as several fragments, which every client joins up again (RFC 6455, section 5.4).

ASGI can only send a message whole. A large snapshot would then be compressed in one step of the event loop, and kept in
memory several times over for each subscriber that is slow to read it. So this reaches into hypercorn's websocket
stream, which is one reason why pyproject.toml pins hypercorn's minor version.
"""

from collections.abc import Iterator
from typing import Any, cast

import trio
from hypercorn.protocol.ws_stream import WSStream
from hypercorn.typing import ASGIFramework
from wsproto.events import TextMessage

_STREAM = "dsh_queue.stream"


def with_fragments(app: ASGIFramework) -> ASGIFramework:
    async def app_that_knows_its_stream(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "websocket":
            scope[_STREAM] = send.__self__
        await app(scope, receive, send)

    return app_that_knows_its_stream


async def send_in_fragments(scope: Any, pieces: Iterator[str]) -> None:
    stream = cast(WSStream, scope[_STREAM])
    piece: str | None = next(pieces)
    while piece is not None and not stream.closed:
        following = next(pieces, None)
        await stream._send_wsproto_event(TextMessage(piece, message_finished=following is None))
        await trio.lowlevel.checkpoint()
        piece = following
