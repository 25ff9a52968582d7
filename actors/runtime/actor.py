"""An actor: one named task, one mailbox, and state that only that task and its children change."""

import logging
import math
import time
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import trio

from dsh_queue.actors.runtime.mailbox import Ask, Mailbox
from dsh_queue.actors.runtime.timing import Backoff

M = TypeVar("M")

log = logging.getLogger(__name__)

HEALTHY_SECONDS = 60
"""After running this long without a crash, an actor's restart delay goes back to its shortest."""


class Crashed(Exception):
    """The actor crashed while it was handling the message that this would have answered."""


@dataclass(slots=True)
class Vitals:
    """An actor's statistics. They are read directly, without a message, so they can be read while it is stuck."""

    handled: int = 0
    handling: str = ""
    handling_since: float = 0
    slowest: str = ""
    slowest_seconds: float = 0
    restarts: int = 0
    last_error: str = ""
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=8))

    def begin(self, what: str) -> None:
        self.handling, self.handling_since = what, time.perf_counter()

    def end(self) -> None:
        if (seconds := self.handling_seconds) > self.slowest_seconds:
            self.slowest, self.slowest_seconds = self.handling, seconds
        self.handling = ""

    @property
    def handling_seconds(self) -> float:
        return time.perf_counter() - self.handling_since if self.handling else 0


class Actor(Generic[M]):
    """Handles the messages that are waiting, takes one `step`, and sleeps until the next message or its alarm."""

    children: trio.Nursery
    """Start slow work here. Awaiting it in `handle` or `step` would leave the mailbox unread."""

    def __init__(self, name: str, capacity: int = 256) -> None:
        self.name = name
        self.mailbox: Mailbox[M] = Mailbox(capacity)
        self.vitals = Vitals()
        self.alarm = math.inf
        """When, on trio's clock, to take a step without a message. Cleared before each step."""
        self.retired = False
        """Set by `step` when the actor has nothing more to do. It then ends, once its child tasks have."""

    async def recover(self) -> None:
        """Called between a crash and the restart, to reset any state that the crash may have left wrong."""

    async def handle(self, message: M) -> None:
        raise NotImplementedError

    async def step(self) -> None:
        """Called after each batch of messages, and when the alarm is due, to act on the state that they left."""

    def describe(self) -> str:
        """This actor's state in a few words, with no secrets and no user text."""
        return "idle"

    async def run(self) -> None:
        async with trio.open_nursery() as self.children:
            while True:
                self.alarm = math.inf
                self.vitals.begin("step")
                await self.step()
                self.vitals.end()
                if self.retired:
                    return
                with trio.move_on_at(self.alarm) if self.alarm < math.inf else nullcontext():
                    await self.mailbox.wait()
                for _ in range(self.mailbox.depth):
                    await self._receive(self.mailbox.take())

    async def run_supervised(self) -> None:
        """Run, and after a crash start again with the same mailbox."""
        backoff = Backoff(first=0.1, longest=30)
        while not self.retired:
            started = trio.current_time()
            try:
                await self.run()
            except Exception as error:
                log.exception("%s crashed, and will restart", self.name)
                self.vitals.end()
                self.vitals.restarts += 1
                self.vitals.last_error = repr(first_cause(error))
                if trio.current_time() - started > HEALTHY_SECONDS:
                    backoff.reset()
                await backoff.sleep()
                await self.recover()

    async def _receive(self, message: M) -> None:
        label = getattr(message, "label", type(message).__name__)
        self.vitals.recent.append(label)
        self.vitals.begin(label)
        try:
            await self.handle(message)
        except BaseException:
            if isinstance(message, Ask):
                message.reply.fail(Crashed(self.name))
            raise
        self.vitals.end()
        self.vitals.handled += 1


def first_cause(error: BaseException) -> BaseException:
    """The first real exception inside the groups that nurseries wrap around it."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
