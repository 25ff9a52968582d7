"""Disk space: giving back what the database no longer needs, and keeping a little for when the disk is full."""

import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 4 * 2**20
HEADROOM_BYTES = 256 * 2**10
"""The reserve leaves this much free, for SQLite's index of its log and the home folder's small files."""
PAGES_PER_STEP = 64
_INCREMENTAL = 2


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


class Reserve:
    """A file that only takes up room. Starting, and deleting a todo, both need some room before they free any."""

    def __init__(self, home: Path) -> None:
        self._file = home / "reserve"

    def release(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def refill(self) -> None:
        """Make it as large as the disk now allows. That makes it smaller if the disk is full."""
        with suppress(OSError), open(os.open(self._file, os.O_WRONLY | os.O_CREAT, 0o600), "ab") as file:
            size = file.tell()
            wanted = max(min(RESERVE_BYTES, size + free_bytes(self._file.parent) - HEADROOM_BYTES), 0)
            if wanted < size:
                file.truncate(wanted)
            else:
                file.write(os.urandom(wanted - size))  # zeros would take no room on a disk that compresses


def empty_the_log(connection: sqlite3.Connection) -> None:
    """Move the write-ahead log into the database file. If a reader or a full disk is in the way, a later call does."""
    (patience,) = connection.execute("PRAGMA busy_timeout").fetchone()
    connection.execute("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    connection.execute(f"PRAGMA busy_timeout = {patience}")


def unused_pages(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA freelist_count").fetchone()[0])


def shrink(connection: sqlite3.Connection, folder: Path) -> None:
    """Give the pages that deleted rows have left back to the disk, in steps whose log fits on it."""
    with suppress(sqlite3.OperationalError, OSError):
        while unused := unused_pages(connection):
            empty_the_log(connection)
            # Moving one 4 KiB page can also rewrite its parent and two pages of bookkeeping.
            pages = max(PAGES_PER_STEP, min(unused, free_bytes(folder) // (4 * 4096)))
            connection.executescript(f"PRAGMA incremental_vacuum({pages})")
            if unused_pages(connection) == unused:
                break
    empty_the_log(connection)


def make_shrinkable(connection: sqlite3.Connection, file: Path) -> None:
    """A board made in format 1 must be rebuilt once before it can shrink. Without room, a later start does it."""
    is_shrinkable = connection.execute("PRAGMA auto_vacuum").fetchone()[0] == _INCREMENTAL
    if not is_shrinkable and free_bytes(file.parent) > 3 * file.stat().st_size:
        with suppress(sqlite3.OperationalError):
            connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
        empty_the_log(connection)
