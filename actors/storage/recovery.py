"""What is done to a board that is older than the one the user last saw: a backup, or one that has lost commits."""

from dataclasses import replace

from dsh_queue.actors.rules.handlers.creation import outcome_unknown
from dsh_queue.actors.rules.model.change import Change
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.settings import BoardState, Notice, QueueState
from dsh_queue.actors.storage.database import Database


def paused_with_notice(contents: Change, notice: Notice) -> Change:
    """Its todos may have run since, so none may start or resume until the user has looked."""
    board = contents.board or BoardState()
    keys = sorted({todo.queue_key for todo in contents.todos if todo.status != "accepted"})
    return Change(
        todos=tuple(outcome_unknown(todo) for todo in contents.todos if todo.status == "running"),
        queues={key: replace(contents.queues.get(key, QueueState()), pause_reason="restored") for key in keys},
        runs=dict.fromkeys(contents.runs),
        board=replace(board, notices=(*board.notices, notice)),
    )


def pause_if_rolled_back(database: Database, contents: Change, last_commit: int, now: Millis) -> Change:
    """Returns the board's contents afterwards.

    SQLite takes a damaged page in its write-ahead log for the end of the log, and drops every later commit without an
    error. Only `last_commit`, which is kept outside the database, shows that there were more.
    """
    lost = last_commit - database.commit_number()
    if lost <= 0:
        return contents
    message = (
        f"The board has lost its latest {'change' if lost == 1 else f'{lost:,} changes'}: board.db-wal was damaged or "
        "deleted, or board.db is an older copy. Its queues are paused, because some of its todos may have run already."
    )
    notice = Notice(id=f"rolled-back-{now}", kind="rolled-back", message=message, at=now)
    database.commit([paused_with_notice(contents, notice)])
    return database.load()
