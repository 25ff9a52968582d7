"""Times as people type them."""

import re
from datetime import date, datetime, time, timedelta

from typer import BadParameter

from dsh_queue.actors.rules.record import Millis

EXAMPLES = '22:30, "tomorrow 02:00", 2h30m or 2030-01-15T02:30'

_DELAY = re.compile(r"\+?(?:(?P<days>\d+)d)?(?:(?P<hours>\d+)h)?(?:(?P<minutes>\d+)m)?(?:(?P<seconds>\d+)s)?")
_CLOCK = re.compile(r"(?:(today|tomorrow)\s+(?:at\s+)?)?(\d?\d:\d\d)", re.IGNORECASE)


def moment(typed: str, now: datetime) -> Millis:
    """A delay from `now`, a time of day, or a date and time. Empty is 0, for "none". `now` is naive local time."""
    if not (typed := typed.strip()):
        return 0
    try:
        return round(_seconds(typed, now) * 1000)
    except (ValueError, OverflowError, OSError):
        raise BadParameter(f"{typed!r} is not a time such as {EXAMPLES}", param_hint="--not-before") from None


def length_of(typed: str) -> timedelta | None:
    """None unless it is written like `2h30m`."""
    if (delay := _DELAY.fullmatch(typed)) and any(delay.groups()):
        return timedelta(**{unit: int(count) for unit, count in delay.groupdict("0").items()})
    return None


def _seconds(typed: str, now: datetime) -> float:
    if (length := length_of(typed)) is not None:
        # Added in UTC, so that two hours are two hours on the night the clocks change too.
        return (now.astimezone() + length).timestamp()
    if clock := _CLOCK.fullmatch(typed):
        days_ahead = {"today": [0], "tomorrow": [1], "": [0, 1]}[(clock[1] or "").lower()]
        days: list[date] = [now.date() + timedelta(ahead) for ahead in days_ahead]
        return _first_after(now, [datetime.combine(day, time.fromisoformat(clock[2].zfill(5))) for day in days])
    return _first_after(now, [datetime.fromisoformat(typed)])


def _first_after(now: datetime, readings: list[datetime]) -> float:
    """The next moment at which the clock shows one of `readings`, or the latest if all have passed.

    When the clocks go back, each reading in the repeated hour comes twice: `fold` tells the two apart. A reading that
    is skipped when they go forward gives an earlier moment for `fold=1`, which `max` leaves out.
    """
    moments = [max(each.timestamp(), each.replace(fold=fold).timestamp()) for each in readings for fold in (0, 1)]
    return next((each for each in moments if each > now.timestamp()), moments[-1])
