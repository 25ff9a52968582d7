"""Listens to a session while someone watches it.

It has a websocket of its own. DSH sends a frame for every few characters that the model writes, and those must not
queue in front of the events that the scheduler acts on.
"""

from typing import Any, Literal

from dsh_queue.actors.dsh.transport import Transport
from dsh_queue.actors.dsh.wire import well_formed
from dsh_queue.actors.rules.log_entries import ENTRY_CHARACTERS, Draft
from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.runtime.timing import Latest

_KINDS: dict[str, Literal["reasoning", "reply"]] = {"reasoning": "reasoning", "text": "reply"}


class Tail:
    """Keeps no events, only how far the log has got, so a slow watcher costs no memory."""

    def __init__(self) -> None:
        self.last_seq = -1
        self.draft: Draft | None = None
        self.changes = Latest(0)

    async def listen(self, transport: Transport, address: Json) -> None:
        """Returns if DSH ends the stream. Only for a session that is running, since this would wake a stored one."""
        request = {"address": address, "maxMessages": 1, "assistantStream": True}
        try:
            async with transport.connect() as socket:
                opening = {"type": "open", "streamId": "tail", "endpoint": "session/follow"}
                await socket.send(opening | {"payload": {"args": {"request": request}}})
                while (frame := await socket.receive()).get("type") == "item":
                    self.take(frame.get("value"))
        finally:
            self.draft = None

    def take(self, item: Any) -> None:
        match item:
            case {"type": "snapshot", "cursor": int(seq)}:
                self.last_seq = seq
                for part in item.get("assistantStream", {}).get("activeAttempt", {}).get("stream", ()):
                    self._write(part.get("type", "").removesuffix("-chunks"), "".join(part.get("texts", ())))
            case {"type": "event", "event": {"seq": int(seq), "type": str(kind)}}:
                self.last_seq = seq
                if kind == "assistant/message":
                    self.draft = None
            case {"frame": {"type": "chunk", "chunk": {"type": str(kind), "text": str(text)}}}:
                self._write(kind.removesuffix("-delta"), text)
            case {"frame": {"type": "start" | "end"}}:
                self.draft = None
        self.changes.set(self.changes.value + 1)

    def _write(self, block_type: str, text: str) -> None:
        if kind := _KINDS.get(block_type):
            so_far = self.draft.text if self.draft and self.draft.kind == kind else ""
            self.draft = Draft(kind=kind, text=(so_far + well_formed(text))[-ENTRY_CHARACTERS:])
