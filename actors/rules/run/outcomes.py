"""What saving a round does to its todo, its queue and the board."""

from dataclasses import replace

from dsh_queue.actors.rules.model.change import Change
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.model.lifecycle import advance
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run import results
from dsh_queue.actors.rules.run.effects import Save
from dsh_queue.actors.rules.scheduling import provider
from dsh_queue.actors.rules.settings import BoardState, PauseReason, QueueState
from dsh_queue.actors.rules.todo import Todo


def save_round(ledger: Ledger, key: str, save: Save, now: Millis) -> Change:
    """The todo leaves `running` as soon as its round has an outcome. The queue is free only after the final save."""
    round_, before, todo = save.round, ledger.runs[key], ledger.running_todo(save.round)
    board = _board_after(ledger.board, round_, now, was_probing=before.probe)
    round_ = replace(round_, probe=before.probe and round_.is_probing)
    change = Change(board=board if board != ledger.board else None)
    if todo is None:  # a late result changes neither the todo nor the reason why it was halted
        round_ = results.out_of_time(round_) if before.error_code == "time-limit" else results.stopped(round_)
    elif round_.outcome != "running":
        todo, round_ = _conclude(todo, round_, now)
        change = replace(change, todos=(todo,), queues=_pause(ledger, key, round_))
    elif round_.session_id != todo.session_id:
        change = replace(change, todos=(replace(todo, session_id=round_.session_id, feedback_answered=None),))
    exists = round_.todo_id in ledger.todos  # a stopped todo can be deleted while its session winds down
    change = replace(change, diff=save.diff if exists else None)
    if not save.is_final:
        return replace(change, runs={key: round_})
    round_ = replace(round_, ended_at=now, waited_ms=max(now - round_.started_at - round_.worked_ms, 0))
    return replace(change, runs={key: None}, finished=round_ if exists else None)


def _conclude(todo: Todo, round_: Round, now: Millis) -> tuple[Todo, Round]:
    if round_.error_code == "time-limit":  # its session is still winding down, so its results are not known yet
        return advance(todo, "fail", now, error=round_.error, error_code="time-limit"), round_
    faults = todo.server_faults + 1 if round_.error_code in provider.FAULT_CODES else 0
    if faults >= provider.FAULTS_BEFORE_FAILING:
        error = f"The provider failed on it {faults} times in a row: {round_.error}"
        round_ = replace(round_, outcome="failed", error=error, error_code="server-fault")
    todo = replace(todo, server_faults=faults, message_sent_at=round_.sent_at)
    if round_.new_session and not round_.sent_at:
        todo = replace(todo, session_id="")  # there is nothing in it to open or continue
    if round_.outcome == "completed":
        return replace(advance(todo, "complete", now), feedback_answered=round_.feedback_count), round_
    if round_.outcome == "provider":
        return advance(todo, "defer", now), round_
    return advance(todo, "fail", now, error=round_.error, error_code=round_.error_code), round_


def _board_after(board: BoardState, round_: Round, now: Millis, *, was_probing: bool) -> BoardState:
    if round_.outcome == "provider":
        return provider.refused(board, round_.error_code, round_.error, now, was_probe=was_probing)
    return replace(board, hold=None) if was_probing and round_.at_work else board


def _pause(ledger: Ledger, key: str, round_: Round) -> dict[str, QueueState]:
    queue = ledger.queue(key)
    reason: PauseReason = ""
    if round_.outcome == "cancelled":
        reason = "cancelled"  # whoever cancelled it inside DSH is probably about to type there
    elif round_.outcome == "failed" and queue.settings.pause_on_failure:
        reason = "failure"
    return {key: replace(queue, pause_reason=reason)} if reason and not queue.pause_reason else {}
