"""A websocket client that is safe to leave at any moment."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import trio
from trio_websocket import WebSocketConnection, wrap_client_stream


@asynccontextmanager
async def open_websocket(
    url: str, headers: Mapping[str, str], *, handshake_seconds: float, largest_frame: int, frames_buffered: float = 1
) -> AsyncIterator[WebSocketConnection]:
    """Connect to an http:// or https:// address, with no proxy. Errors are raised as they are, not in a group.

    On leaving, the socket is dropped without a closing handshake. If a ping crosses our close frame, trio-websocket
    raises a stray `Cancelled` into the enclosing nursery; cancelling its reader and closing the stream cannot do that.
    """
    address = urlsplit(url)
    stream = await _open_stream(address.hostname or "", address.port, tls=address.scheme == "https")
    failure = None
    try:
        async with trio.open_nursery() as nursery:
            try:
                with trio.fail_after(handshake_seconds):
                    connection = await wrap_client_stream(
                        nursery,
                        stream,
                        address.netloc,
                        address.path,
                        extra_headers=[(name.encode(), value.encode()) for name, value in headers.items()],
                        message_queue_size=frames_buffered,  # type: ignore[arg-type]
                        max_message_size=largest_frame,
                    )
                yield connection
            except Exception as error:
                failure = error
            nursery.cancel_scope.cancel()
    finally:
        await trio.aclose_forcefully(stream)
    if failure:
        raise failure


async def _open_stream(
    host: str, port: int | None, *, tls: bool
) -> trio.SocketStream | trio.SSLStream[trio.SocketStream]:
    if tls:
        return await trio.open_ssl_over_tcp_stream(host, port or 443, https_compatible=True)
    return await trio.open_tcp_stream(host, port or 80)
