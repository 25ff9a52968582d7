"""What a round's progress and its ending do to the todo, its queue and the board."""

from dataclasses import replace
from typing import Literal

from dsh_queue.actors.rules.model.change import NO_CHANGE, Change, DiffPart
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.model.lifecycle import advance
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.scheduling import provider
from dsh_queue.actors.rules.settings import BoardState, PauseReason, QueueState
from dsh_queue.actors.rules.todo import Todo

CLOCK_SAVED_EVERY_MS = 60_000


def halt(ledger: Ledger, todo: Todo, why: Literal["stopped", "time-limit"], now: Millis) -> Change:
    """Fail a running todo at once. Its round keeps the queue until the session is quiet, and cannot revive it."""
    key, stopped = todo.queue_key, why == "stopped"
    error = "Stopped from the board." if stopped else "It ran past its queue's time limit."
    failed = advance(todo, "stop" if stopped else "fail", now, error=error, error_code=why)
    round_ = replace(ledger.runs[key], outcome="stopped" if stopped else "failed", error=error, error_code=why)
    return Change(todos=(failed,), runs={key: round_}, queues=_pause(ledger, key, round_))


def has_progressed(round_: Round, at_work: bool, worked_ms: int) -> bool:
    """Whether a running round has news that should outlive a crash."""
    is_timed = bool(round_.time_limit_ms) and round_.outcome == "running"
    next_mark = min(round_.worked_ms + CLOCK_SAVED_EVERY_MS, round_.time_limit_ms)
    return at_work > round_.at_work or (is_timed and worked_ms >= next_mark)


def note_progress(ledger: Ledger, key: str, at_work: bool, worked_ms: int, now: Millis) -> Change:
    round_ = ledger.runs.get(key)
    if round_ is None:
        return NO_CHANGE
    if round_.outcome == "running" and 0 < round_.time_limit_ms <= worked_ms:
        return halt(ledger, ledger.todos[round_.todo_id], "time-limit", now)
    return record(ledger, key, replace(round_, outcome="running", at_work=at_work, worked_ms=worked_ms), None, now)


def record(ledger: Ledger, key: str, round_: Round, diff: DiffPart | None, now: Millis) -> Change:
    """Save a round as its run reports it: in progress, or with an outcome."""
    stored = ledger.runs[key]
    was_halted, has_ended = stored.outcome != "running", round_.outcome != "running"
    round_ = replace(round_, probe=stored.probe, at_work=round_.at_work or stored.at_work)
    board = _board_after(ledger.board, round_, now)
    round_ = replace(round_, probe=round_.probe and not round_.at_work)  # a probe that was answered is done probing
    if was_halted:
        round_ = replace(round_, outcome=stored.outcome, error=stored.error, error_code=stored.error_code)
    exists = round_.todo_id in ledger.todos  # a halted todo can be deleted while its session winds down
    change = Change(runs={key: round_}, board=board if board != ledger.board else None, diff=diff if exists else None)
    if not has_ended:
        if was_halted or round_.session_id == stored.session_id:
            return change
        moved = replace(ledger.todos[round_.todo_id], session_id=round_.session_id, feedback_answered=None)
        return replace(change, todos=(moved,))
    round_ = replace(round_, ended_at=now, waited_ms=max(now - round_.started_at - round_.worked_ms, 0))
    if was_halted:
        return replace(change, runs={key: None}, finished=round_ if exists else None)
    todo, round_ = _conclude(ledger.todos[round_.todo_id], round_, now)
    return replace(change, todos=(todo,), runs={key: None}, finished=round_, queues=_pause(ledger, key, round_))


def _conclude(todo: Todo, round_: Round, now: Millis) -> tuple[Todo, Round]:
    faults = todo.server_faults + 1 if round_.error_code in provider.FAULT_CODES else 0
    if faults >= provider.FAULTS_BEFORE_FAILING:
        error = f"The provider failed on it {faults} times running: {round_.error}"
        round_ = replace(round_, outcome="failed", error=error, error_code="server-fault")
    todo = replace(todo, server_faults=faults, message_sent_at=round_.sent_at)
    if round_.new_session and not round_.sent_at:
        todo = replace(todo, session_id="")  # there is nothing in it to open or continue
    if round_.outcome == "completed":
        return replace(advance(todo, "complete", now), feedback_answered=round_.feedback_count), round_
    if round_.outcome == "provider":
        return advance(todo, "defer", now), round_
    return advance(todo, "fail", now, error=round_.error, error_code=round_.error_code), round_


def _board_after(board: BoardState, round_: Round, now: Millis) -> BoardState:
    if round_.outcome == "provider":
        return provider.refused(board, round_.error_code, round_.error, now, was_probe=round_.probe)
    return replace(board, hold=None) if round_.probe and round_.at_work else board


def _pause(ledger: Ledger, key: str, round_: Round) -> dict[str, QueueState]:
    queue = ledger.queue(key)
    reason: PauseReason = ""
    if round_.outcome == "cancelled":
        reason = "cancelled"  # whoever cancelled it inside DSH is probably about to type there
    elif round_.outcome == "failed" and queue.settings.pause_on_failure:
        reason = "failure"
    return {key: replace(queue, pause_reason=reason)} if reason and not queue.pause_reason else {}
