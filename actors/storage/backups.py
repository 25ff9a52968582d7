"""One backup a day, the last seven kept."""

import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

KEPT = 7


def newest_first(database_file: Path) -> list[Path]:
    return sorted(database_file.with_name("backups").glob("board-*.db"), reverse=True)


def connect_read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)


def copy_database(source: sqlite3.Connection, target: Path) -> None:
    """The copy is complete in one file, with no write-ahead log beside it."""
    target.unlink(missing_ok=True)
    target.touch(mode=0o600)
    with closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def back_up(database_file: Path, today: date) -> None:
    """Does nothing if today's exists. It reads through a connection of its own, so writes go on meanwhile."""
    target = database_file.with_name("backups") / f"board-{today.isoformat()}.db"
    if target.exists():
        return
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft = target.with_name("draft")
    try:
        # Read-only, or connecting would make an empty board in place of one that has been deleted.
        with closing(connect_read_only(database_file)) as source:
            copy_database(source, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)  # half a copy must not keep a nearly full disk full
    for old in newest_first(database_file)[KEPT:]:
        old.unlink()
