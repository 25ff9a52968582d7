"""For tests on the real clock."""

from datetime import UTC, datetime


def near_noon():
    """A time zone in which midnight cannot fall within a test."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+}"
