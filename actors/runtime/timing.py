"""Alarms, retry delays, and waiting for a value to change."""

from collections.abc import Callable
from typing import Generic, TypeVar

import trio

T = TypeVar("T")

LONGEST_NAP_SECONDS = 30


def alarm_in(milliseconds: float) -> float:
    """A trio deadline that far ahead, or sooner: trio's clock stops while a laptop sleeps, so callers check again."""
    return trio.current_time() + min(max(milliseconds, 1) / 1000, LONGEST_NAP_SECONDS)


class Backoff:
    def __init__(self, *, first: float, longest: float) -> None:
        self._first, self._longest, self._next = first, longest, first

    def reset(self) -> None:
        self._next = self._first

    def take(self) -> float:
        seconds, self._next = self._next, min(self._next * 2, self._longest)
        return seconds

    async def sleep(self) -> None:
        await trio.sleep(self.take())


class Latest(Generic[T]):
    """A value that one task sets and others wait on. Waiters see the newest value, not every value."""

    def __init__(self, value: T) -> None:
        self.value = value
        self._changed = trio.lowlevel.ParkingLot()

    def set(self, value: T) -> None:
        if value != self.value:
            self.value = value
            self._changed.unpark_all()

    async def until(self, wanted: Callable[[T], object]) -> T:
        await trio.lowlevel.checkpoint()
        while not wanted(self.value):
            await self._changed.park()
        return self.value
