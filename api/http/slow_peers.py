"""Limits on the memory that clients can hold by not reading, however many of them there are."""

import trio

BRIEF_WAIT_SECONDS = 1.0
"""A peer counts as stalled once it has taken nothing for this long."""
STALL_SECONDS = 60.0
"""A peer that stays stalled for this long is dropped."""
MOST_STALLED = 32
"""Beyond this many, the peer that stalled first is dropped."""
SNAPSHOTS_AT_ONCE = 48
"""More than `MOST_STALLED`, so that subscribers who never read cannot keep every turn."""
LONG_LINE = 64
"""Subscribers waiting for a turn."""


class SlowPeers:
    def __init__(self) -> None:
        self.snapshot_turns = trio.CapacityLimiter(SNAPSHOTS_AT_ONCE)
        """A snapshot holds memory until it has been sent, so a crowd of subscribers takes turns."""
        self._stalled: list[trio.CancelScope] = []

    @property
    def are_too_many(self) -> bool:
        """A long line alone is no reason to turn anyone away: it soon clears if those in it read."""
        return len(self._stalled) >= MOST_STALLED and self.snapshot_turns.statistics().tasks_waiting >= LONG_LINE

    async def reads_again(self, stalled: trio.SocketStream) -> bool:
        """Wait until the peer takes more. False if it has had its time, or must make way for another."""
        with trio.move_on_after(STALL_SECONDS) as patience:
            self._stalled.append(patience)
            for earlier in self._stalled[:-MOST_STALLED]:
                earlier.cancel()
            try:
                await stalled.wait_send_all_might_not_block()
            finally:
                self._stalled.remove(patience)
        return not patience.cancelled_caught
