"""The SQL for the record of past work: the tables `round_records` and `spans`."""

import sqlite3

from dsh_queue.actors.rules.model.change import Change
from dsh_queue.actors.rules.record import from_json, to_json
from dsh_queue.actors.rules.report.records import RoundRecord
from dsh_queue.actors.rules.usage.budget import RECENT_MS

SPANS_KEPT_MS = 90 * 24 * 3_600_000


def latest_records(connection: sqlite3.Connection) -> tuple[RoundRecord, ...]:
    """Enough rounds to know what has been used today."""
    # Counted from the last one written and not from the greatest time, which a wrong clock may have given.
    query = """
        SELECT data FROM round_records
        WHERE ended_at > (SELECT ended_at FROM round_records ORDER BY rowid DESC LIMIT 1) - ? ORDER BY +rowid
    """
    return tuple(from_json(RoundRecord, data) for (data,) in connection.execute(query, (RECENT_MS,)))


def write_history(connection: sqlite3.Connection, change: Change) -> None:
    for kept in change.records:
        connection.execute("INSERT INTO round_records VALUES (?, ?)", (kept.ended_at, to_json(kept)))
    for span in change.spans:
        connection.execute("DELETE FROM spans WHERE ended_at < ?", (span.end - SPANS_KEPT_MS,))
        connection.execute("INSERT INTO spans VALUES (?, ?)", (span.end, to_json(span)))
