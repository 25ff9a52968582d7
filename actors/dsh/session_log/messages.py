"""What a session's log says of one message that was sent to it."""

from contextlib import aclosing
from typing import Literal

from dsh_queue.actors.dsh import wire
from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.dsh.log import delivers
from dsh_queue.actors.dsh.session_log.pages import LogRange, events_backwards, locate


async def message_state(dsh: Dsh, session_id: str, request_id: str) -> Literal["absent", "unread", "read"]:
    """`unread` means that DSH took it, but has not shown it to the model."""
    if log := await locate(dsh, session_id, ""):
        async with aclosing(events_backwards(dsh, log, LogRange())) as events:
            async for event in events:
                if event.type == "user/message" and wire.parse(wire.Message, event.data).source.rpc_id == request_id:
                    return "read"
                if delivers(event, request_id):
                    return "unread"
    return "absent"
