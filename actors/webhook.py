"""Telling the user's webhook. Announcements queue in an outbox of their own, so a dead endpoint slows nothing."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import trio

from dsh_queue.actors.host.machine import Machine
from dsh_queue.actors.rules.live import Live, Need
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.record import Millis, record, to_json
from dsh_queue.actors.rules.settings import ProviderHold
from dsh_queue.actors.runtime.actor import Actor
from dsh_queue.actors.store import Committed
from dsh_queue.actors.views.snapshot import counts_view, todo_view
from dsh_queue.actors.views.wire import Counts, TodoView

log = logging.getLogger(__name__)

OUTBOX = 1_000
RETRY_SECONDS = (1, 5, 25)

Event = Literal["needs", "review", "failed", "hold", "drained"]

_HEADLINES: dict[Event, str] = {
    "needs": "Needs you",
    "review": "Ready for review",
    "failed": "Failed",
    "hold": "The board is on hold",
    "drained": "All queues have drained",
}


@record
class Announcement:
    id: str
    """The same on every retry."""
    event: Event
    at: Millis
    text: str
    todo: TodoView | None
    hold: ProviderHold | None
    stats: Counts


@dataclass(frozen=True)
class NeedsYou:
    todo_id: str
    need: Need


class Webhook(Actor[Committed | NeedsYou]):
    def __init__(self, ledger: Ledger, machine: Machine) -> None:
        super().__init__("webhook")
        self._ledger, self._machine = ledger, machine
        self._was_held = ledger.board.hold is not None
        self._outbox, self._unsent = trio.open_memory_channel[Announcement](OUTBOX)
        self._is_sending = False

    def describe(self) -> str:
        return f"{self._outbox.statistics().current_buffer_used} waiting to be sent"

    async def handle(self, message: Committed | NeedsYou) -> None:
        ledger = self._ledger
        was_held, self._was_held = self._was_held, ledger.board.hold is not None
        if not ledger.board.settings.webhook:
            return
        if isinstance(message, NeedsYou):
            self._announce("needs", message.todo_id, message.need)
        finished = message.touched.finished if isinstance(message, Committed) else []
        for round_ in finished:
            if round_.outcome != "provider":
                self._announce("review" if round_.outcome == "completed" else "failed", round_.todo_id)
        if self._was_held and not was_held:
            self._announce("hold")
        if (
            finished
            and not ledger.runs
            and not any(index.ready or index.scheduled for index in ledger.indexes.values())
        ):
            self._announce("drained")

    def _announce(self, event: Event, todo_id: str = "", *needs: Need) -> None:
        now, todo, hold = self._machine.now(), self._ledger.todos.get(todo_id), self._ledger.board.hold
        subject = todo.title if todo else hold.message if hold else ""
        announcement = Announcement(
            id=self._machine.new_id(),
            event=event,
            at=now,
            text=": ".join(filter(None, (_HEADLINES[event], subject))),
            todo=todo_view(todo, Live(run_id=todo_id, needs=needs), (), now) if todo else None,
            hold=hold,
            stats=counts_view(self._ledger.counts),
        )
        try:
            self._outbox.send_nowait(announcement)
        except trio.WouldBlock:
            log.warning("the webhook is %d announcements behind, so %r was dropped", OUTBOX, event)
        if not self._is_sending:
            self._is_sending = True
            self.children.start_soon(self._send_all, name="deliveries")

    async def _send_all(self) -> None:
        try:
            with suppress(trio.WouldBlock):
                while True:
                    await self._send(self._unsent.receive_nowait())
        finally:
            self._is_sending = False

    async def _send(self, announcement: Announcement) -> None:
        for delay in (0, *RETRY_SECONDS):
            await trio.sleep(delay)
            url = self._ledger.board.settings.webhook
            if not url or await self._machine.post(url, to_json(announcement)):
                return
        log.warning("the webhook did not take %r; giving up on it", announcement.event)  # its address may be a secret
