"""The websocket. Each subscriber has its own tasks, so one that is slow does not keep the others waiting."""

from collections.abc import Iterator
from contextlib import nullcontext

import trio
from quart import Blueprint, websocket

from dsh_queue.actors.rules.record import to_json
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.http.context import context, system
from dsh_queue.api.http.fragments import send_in_fragments
from dsh_queue.api.http.replies import PongFrame

GOING_AWAY = 1001
TRY_AGAIN_LATER = 1013

blueprint = Blueprint("subscribers", __name__)


@blueprint.websocket("/ws")
async def subscribe() -> None:
    mode = websocket.args.get("mode", "update")
    if mode not in ("update", "snapshot"):
        raise Refusal("invalid", "mode must be update or snapshot")
    await websocket.accept()
    if context().slow_peers.are_too_many:
        await websocket.close(TRY_AGAIN_LATER, "too many subscribers are not reading")
        return
    sending = trio.Lock()  # one message must not begin between the fragments of another
    async with trio.open_nursery() as nursery:  # quart cancels this when the subscriber leaves
        nursery.start_soon(_send_frames, sending, mode == "snapshot", name="send frames")
        nursery.start_soon(_answer_pings, sending, name="answer pings")
        await context().closing.wait()
        nursery.cancel_scope.cancel()
    await websocket.close(GOING_AWAY)


async def _send_frames(sending: trio.Lock, snapshots_only: bool) -> None:
    with system().subscribe(snapshots_only=snapshots_only) as subscription:
        while True:
            await subscription.wait_for_news()
            async with nullcontext() if subscription.is_current else context().slow_peers.snapshot_turns:
                await _send_frame(await subscription.next_frame_in_pieces(), sending)


async def _send_frame(pieces: Iterator[str], sending: trio.Lock) -> None:
    async with sending:
        await send_in_fragments(websocket.scope, pieces)


async def _answer_pings(sending: trio.Lock) -> None:
    """Other messages are read and dropped. If they piled up unread, quart would never see the disconnect."""
    while True:
        if await websocket.receive() == "ping":
            await _send_frame(iter([to_json(PongFrame())]), sending)
