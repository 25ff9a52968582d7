"""The limits on what a day and a run may use."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from dsh_queue.actors.rules.record import Millis, record
from dsh_queue.actors.rules.usage.tokens import Usage, summed

RECENT_MS = 26 * 3_600_000
"""Longer than any day, including the one on which the clocks go back."""
_QUARTER_HOUR_MS = 900_000


@record
class Budget:
    """Zero means no limit. Tokens are input, output and cache hits together."""

    daily_tokens: int = 0
    daily_cost: float = 0
    run_tokens: int = 0
    run_cost: float = 0
    time_zone: str = ""
    """In which a day begins at midnight. Empty means that of the service's computer."""


def day_around(moment: Millis, time_zone: str) -> tuple[Millis, Millis]:
    zone = ZoneInfo(time_zone) if time_zone else None
    today = datetime.fromtimestamp(moment / 1000, zone).date()
    start, end = (datetime.combine(day, time(), zone).timestamp() for day in (today, today + timedelta(1)))
    return round(start * 1000), round(end * 1000)


@dataclass
class RecentUsage:
    """What finished rounds used in the last day or so.

    It is kept by the quarter of an hour, on which every time zone's midnight falls, so its size does not depend on the
    number of rounds.
    """

    _quarters: dict[Millis, Usage] = field(default_factory=dict)

    def add(self, ended_at: Millis, usage: Usage) -> None:
        quarter = ended_at - ended_at % _QUARTER_HOUR_MS
        # A new dictionary, since a copy of the ledger shares this one.
        kept = {start: used for start, used in self._quarters.items() if start > quarter - RECENT_MS}
        self._quarters = kept | {quarter: summed(kept.get(quarter, ()), usage)}

    def between(self, start: Millis, end: Millis) -> Usage:
        return summed(*(used for quarter, used in self._quarters.items() if start <= quarter < end))
