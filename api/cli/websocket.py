"""A copy of the board, kept up to date over the service's websocket."""

import json
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import trio
from trio_websocket import ConnectionClosed, ConnectionRejected, wrap_client_stream

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.mirror import Mirror

_TICK_SECONDS = 1
_HANDSHAKE_SECONDS = 30
_LARGEST_FRAME = 2**30


def follow(client: Client, look: Callable[[Mirror], bool], *, patience: float) -> None:
    """Call `look` after each frame, and each second for the clocks, until it returns True.

    A service that goes away is waited for, for `patience` seconds.
    """
    try:
        trio.run(_follow, client, look, patience)
    except BaseExceptionGroup as group:
        # Ctrl-C, a closed pipe or a refusal: the caller knows each of them, but not inside a group.
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from None


async def _follow(client: Client, look: Callable[[Mirror], bool], patience: float) -> None:
    mirror = Mirror(client.summary())
    lost_at = trio.current_time()
    while not await _listen(client, mirror, look):
        if mirror.is_live:
            lost_at = trio.current_time()
        mirror.is_live, mirror.frame = False, None
        if trio.current_time() - lost_at > patience:
            raise client.not_running()
        look(mirror)
        await trio.sleep(_TICK_SECONDS)


async def _listen(client: Client, mirror: Mirror, look: Callable[[Mirror], bool]) -> bool:
    """True when `look` has seen enough, and False when the connection is lost."""
    try:
        address = client.address
        url = urlsplit(address.url)
        stream = await trio.open_tcp_stream(url.hostname or "", url.port or 80)
    except (Refusal, OSError):
        return False
    finished = False
    # The socket is dropped without a closing handshake, in which trio-websocket can cancel the enclosing nursery.
    async with stream, trio.open_nursery() as nursery:
        with suppress(ConnectionClosed, ConnectionRejected, trio.TooSlowError):
            with trio.fail_after(_HANDSHAKE_SECONDS):
                socket = await wrap_client_stream(
                    nursery,
                    stream,
                    url.netloc,
                    f"{url.path}ws",
                    extra_headers=[(b"Authorization", f"Bearer {address.token}".encode())],
                    max_message_size=_LARGEST_FRAME,
                )
            while not finished:
                mirror.frame = None
                with trio.move_on_after(_TICK_SECONDS):
                    mirror.apply(json.loads(await socket.get_message()))
                finished = mirror.is_live and look(mirror)
        nursery.cancel_scope.cancel()
    return finished
