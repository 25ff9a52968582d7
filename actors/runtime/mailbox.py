"""A bounded mailbox with two ways to put a message in.

`send` waits for room. So that no two actors can wait for each other, it is used only in one direction (board to queue,
queue to store), or towards an actor that never waits while it handles a message.

`signal` never waits, and is used in the other direction. A signal replaces an unread one of the same type, so a mailbox
holds at most one of each type.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

import trio

M = TypeVar("M")
M_contra = TypeVar("M_contra", contravariant=True)
T = TypeVar("T")


class Signals(Protocol[M_contra]):
    """A mailbox as given to a sender that may `signal` it, but must never wait for it with `send`."""

    def signal(self, message: M_contra) -> None: ...


class Mailbox(Generic[M]):
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.high_water = 0
        self._messages: deque[M] = deque()
        self._signals: dict[type, M] = {}
        self._waiting_senders = 0
        self._room = trio.lowlevel.ParkingLot()
        self._arrival = trio.lowlevel.ParkingLot()

    @property
    def depth(self) -> int:
        return len(self._messages) + len(self._signals)

    @property
    def is_idle(self) -> bool:
        return not self.depth and not self._waiting_senders

    async def send(self, message: M) -> None:
        """If there is room, the message is in before any other task runs."""
        await trio.lowlevel.checkpoint_if_cancelled()
        self._waiting_senders += 1
        try:
            while len(self._messages) >= self.capacity:
                await self._room.park()
        finally:
            self._waiting_senders -= 1
        self._messages.append(message)
        self._arrived()
        await trio.lowlevel.cancel_shielded_checkpoint()

    def signal(self, message: M) -> None:
        self._signals[type(message)] = message
        self._arrived()

    async def wait(self) -> None:
        if self.depth:
            await trio.lowlevel.checkpoint()
        else:
            await self._arrival.park()

    def take(self) -> M:
        if self._signals:
            return self._signals.pop(next(iter(self._signals)))
        self._room.unpark()
        return self._messages.popleft()

    def _arrived(self) -> None:
        self.high_water = max(self.high_water, self.depth)
        self._arrival.unpark()


class Reply(Generic[T]):
    """One answer, for any number of waiters."""

    _value: T

    def __init__(self) -> None:
        self._given = trio.Event()
        self._error: Exception | None = None

    def give(self, value: T) -> None:
        self._value = value
        self._given.set()

    def fail(self, error: Exception) -> None:
        self._error = error
        self._given.set()

    @contextmanager
    def or_fail_with(self, expected: type[Exception]) -> Iterator[None]:
        """Make an exception of this kind the answer, instead of a crash."""
        try:
            yield
        except expected as error:
            self.fail(error)

    async def wait(self) -> T:
        await self._given.wait()
        if self._error:
            raise self._error
        return self._value


@dataclass(frozen=True)
class Ask(Generic[T]):
    """A message whose sender waits for an answer."""

    reply: Reply[T] = field(default_factory=Reply, kw_only=True, repr=False)


async def ask(mailbox: Mailbox[M], question: Ask[T]) -> T:
    await mailbox.send(question)  # type: ignore[arg-type]  # Python cannot spell "an M that is also an Ask[T]"
    return await question.reply.wait()
