"""Opening a home folder's board: the one-service lock, the version check, and recovery from damage."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import filelock

from dsh_queue.actors.rules.handlers.creation import outcome_unknown
from dsh_queue.actors.rules.model.change import Change
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.settings import BoardState, Notice, QueueState
from dsh_queue.actors.storage import backups, schema
from dsh_queue.actors.storage.database import Database
from dsh_queue.actors.storage.errors import AlreadyRunning, CannotOpen, CannotSave, Damaged

DATABASE_FILE = "board.db"
_DAMAGE_CODES = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def open_board(home: Path, now: Millis) -> Iterator[tuple[Database, Change]]:
    """Yields the database and its contents."""
    file = home / DATABASE_FILE
    with ExitStack() as stack:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(home / "service.lock", blocking=False))
            database, contents = _open_or_recover(file, now)
        except filelock.Timeout:
            raise AlreadyRunning(f"Another dsh-queue is already using {home}.") from None
        except (OSError, sqlite3.OperationalError, CannotSave) as error:
            raise CannotOpen(f"Cannot open {file}: {error}") from None
        with closing(database.connection):
            yield database, contents


def _open_or_recover(file: Path, now: Millis) -> tuple[Database, Change]:
    try:
        return _open(file, may_be_blank=not backups.newest_first(file))
    except Damaged as damage:
        aside = file.with_name(f"{file.name}.corrupt-{now}")
        _recover(file, aside, f"{file.name} was damaged ({damage}), and has been moved to {aside.name}.", now)
    return _open(file, may_be_blank=False)


def _open(file: Path, *, may_be_blank: bool) -> tuple[Database, Change]:
    """SQLite takes an emptied file for a new database, so the caller says whether it can be one."""
    if file.exists():
        _inspect(file, may_be_blank)
    else:
        file.touch(mode=0o600)
    connection = sqlite3.connect(file, check_same_thread=False)
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
        schema.migrate(connection)
        database = Database(connection)
        with _damage():
            return database, database.load()
    except BaseException:
        connection.close()
        raise


def _inspect(file: Path, may_be_blank: bool) -> None:
    """Read-only, so that a file which is refused or set aside stays as it was."""
    with _damage(), closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        if (version := schema.version_of(connection)) > len(schema.MIGRATIONS):
            raise CannotOpen(
                f"{file} was written by a newer dsh-queue (format {version}; this one reads up to "
                f"{len(schema.MIGRATIONS)}). Upgrade dsh-queue. The file has not been touched."
            )
        if version < (0 if may_be_blank else 1):
            raise Damaged("it holds no board")
        # Not quick_check, which passes an index that disagrees with its table.
        if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise Damaged("it fails SQLite's integrity check")


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        # SQLITE_ERROR here is a missing table or text that is not UTF-8. Any other code is about the disk.
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _DAMAGE_CODES:
            raise
        raise Damaged(str(error)[:80]) from error
    except ValueError as error:
        raise Damaged("a row cannot be read") from error


def _recover(file: Path, aside: Path, story: str, now: Millis) -> None:
    """The replacement is made whole beside the damaged file, so that a crash here never leaves a backup unpaused."""
    draft = file.with_name(f"{file.name}.restoring")
    for backup in [*backups.newest_first(file), None]:
        for leftover in file.parent.glob(f"{draft.name}*"):
            leftover.unlink()
        if backup:
            shutil.copyfile(backup, draft)
            draft.chmod(0o600)
        try:
            database, contents = _open(draft, may_be_blank=False)
        except Damaged:
            continue
        with closing(database.connection):
            database.commit([_made_safe(contents, _notice(story, backup, now))])
        break
    shutil.copy2(file, aside)  # a copy, since a start that found no file at all would begin an empty board
    for suffix in ("-wal", "-shm"):
        if (companion := Path(f"{file}{suffix}")).exists():
            companion.replace(f"{aside}{suffix}")
    draft.replace(file)


def _notice(story: str, backup: Path | None, now: Millis) -> Notice:
    if backup is None:
        message = f"{story} There is no good backup, so the board starts empty."
        return Notice(id=f"damaged-{now}", kind="damaged", message=message, at=now)
    message = f"{story} {backup.name} has been restored with its queues paused: some of its todos may have run since."
    return Notice(id=f"restored-{now}", kind="restored", message=message, at=now)


def _made_safe(contents: Change, notice: Notice) -> Change:
    """A backup is behind the times, so nothing in it may start or resume until the user has looked."""
    board = contents.board or BoardState()
    keys = {todo.queue_key for todo in contents.todos if todo.status != "accepted"}
    return Change(
        todos=tuple(outcome_unknown(todo) for todo in contents.todos if todo.status == "running"),
        queues={key: replace(contents.queues.get(key, QueueState()), pause_reason="restored") for key in keys},
        runs=dict.fromkeys(contents.runs),
        board=replace(board, notices=(*board.notices, notice)),
    )
