"""The connection to DSH: keeps it up, and passes on what it hears."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

import trio

from dsh_queue.actors.dsh.stream import KeyChanged
from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.neighbours import Neighbours
from dsh_queue.actors.occupancy import Disconnected
from dsh_queue.actors.rules.live import DshStatus
from dsh_queue.actors.rules.model.change import Change
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.scheduling import provider
from dsh_queue.actors.runtime.actor import Actor, first_cause
from dsh_queue.actors.runtime.timing import Backoff

log = logging.getLogger(__name__)

BASELINE_SECONDS = 120
PARTIAL_CONNECTIONS = 3
"""How often a DSH that lacks a stream is taken to be still loading it, before we do without."""


@dataclass(frozen=True)
class AddressGiven:
    pass


class Link(Actor[AddressGiven]):
    def __init__(self, neighbours: Neighbours) -> None:
        super().__init__("link")
        self._near = neighbours
        self._status = DshStatus()
        self._connection: trio.CancelScope | None = None
        self._url = ""
        self._patience = PARTIAL_CONNECTIONS
        self._backoff = Backoff(first=0.1, longest=3)

    def describe(self) -> str:
        return "connected" if self._status.connected else f"not connected: {self._status.error}"

    async def handle(self, message: AddressGiven) -> None:
        transport = self._near.dsh.transport
        if self._status.connected and transport.url == self._url:
            await self._publish(replace(self._status, url=transport.public_url))
        elif self._connection:
            self._connection.cancel()

    async def step(self) -> None:
        if self._connection is None:
            self._connection = trio.CancelScope()
            self.children.start_soon(self._stay_connected, name="connection")

    async def _stay_connected(self) -> None:
        while True:
            with trio.CancelScope() as self._connection:
                try:
                    await self._listen()
                except Exception as error:
                    await self._lost(first_cause(error))
                await self._backoff.sleep()
            if self._connection.cancelled_caught:
                self._backoff.reset()
                await self._lost(Unreachable("Connecting to DSH."))

    async def _listen(self) -> None:
        self._url = self._near.dsh.transport.url
        async with self._near.dsh.connect() as stream:
            with trio.fail_after(BASELINE_SECONDS):
                baseline = await stream.begin()
            if stream.is_partial and self._patience:
                self._patience -= 1
                raise Unreachable("DSH is still starting.")
            self._patience = PARTIAL_CONNECTIONS
            await self._near.occupancy.mailbox.send(baseline)
            await self._look_at_key(changed=False)
            log.info("connected to DSH at %s", self._status.url)
            self._backoff.reset()
            while True:
                event = await stream.next_event()
                if isinstance(event, KeyChanged):
                    await self._look_at_key(changed=True)
                else:
                    await self._near.occupancy.mailbox.send(event)

    async def _look_at_key(self, *, changed: bool) -> None:
        near = self._near
        has_key = await near.dsh.has_key()
        await self._publish(DshStatus(connected=True, url=near.dsh.transport.public_url, has_key=has_key))
        hold = near.ledger.board.hold
        if hold and (changed or (has_key and hold.code == provider.NO_KEY)):
            with suppress(Refusal):  # the hold's own timer will retry
                await near.store.write(
                    lambda ledger: Change(board=provider.retry_now(ledger.board, near.context.now()))
                )

    async def _lost(self, cause: BaseException) -> None:
        expected = isinstance(cause, Unreachable | Refused)
        error = str(cause) if expected else f"The connection to DSH failed ({type(cause).__name__})."
        if error != self._status.error:
            level = logging.WARNING if self._status.connected or not expected else logging.INFO
            log.log(level, "%s", error, exc_info=None if expected else cause)
        await self._near.occupancy.mailbox.send(Disconnected())
        await self._publish(DshStatus(url=self._near.dsh.transport.public_url, error=error))

    async def _publish(self, status: DshStatus) -> None:
        self._status = status
        await self._near.feed.mailbox.send(status)
