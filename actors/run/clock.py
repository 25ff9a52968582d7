"""Counts the time that a run has been seen to work, which is what its time limit applies to."""

import math

import trio


class WorkClock:
    """Under a time limit, the clock runs only for a short while after each `confirm`.

    So if DSH or this service is suspended, the time in which nobody could see the work is not counted.
    """

    def __init__(self, worked_ms: int, limit_ms: int) -> None:
        self.confirm_every = min(max(limit_ms / 10_000, 0.05), 5) if limit_ms else math.inf
        """In seconds."""
        self._seconds = worked_ms / 1000
        self._since: float | None = None
        self._confirmed_until = -math.inf

    @property
    def is_running(self) -> bool:
        return self._since is not None and trio.current_time() < self._confirmed_until

    @property
    def worked_ms(self) -> int:
        return round(self._total_seconds() * 1000)

    def confirm(self, *, is_working: bool) -> None:
        now = trio.current_time()
        self._seconds = self._total_seconds()
        self._since, self._confirmed_until = now if is_working else None, now + 2 * self.confirm_every

    def _total_seconds(self) -> float:
        if self._since is None:
            return self._seconds
        return self._seconds + min(trio.current_time(), self._confirmed_until) - self._since
