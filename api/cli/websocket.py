"""A copy of the board, kept up to date over the service's websocket."""

import json
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

import trio
from trio_websocket import ConnectionClosed, ConnectionRejected

from dsh_queue.actors.host.websocket import open_websocket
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
    async with AsyncExitStack() as stack:
        try:
            url, token = client.address
            socket = await stack.enter_async_context(
                open_websocket(
                    f"{url}ws",
                    {"Authorization": f"Bearer {token}"},
                    handshake_seconds=_HANDSHAKE_SECONDS,
                    largest_frame=_LARGEST_FRAME,
                )
            )
        except (Refusal, OSError, ConnectionClosed, ConnectionRejected, trio.TooSlowError):
            return False
        with suppress(ConnectionClosed):
            while True:
                mirror.frame = None
                with trio.move_on_after(_TICK_SECONDS):
                    mirror.apply(json.loads(await socket.get_message()))
                if mirror.is_live and look(mirror):
                    return True
    return False
