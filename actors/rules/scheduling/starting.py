"""What a queue would start next, and what starting it writes. Directories and slots are judged in `leases.py`."""

from dataclasses import replace
from itertools import takewhile

from dsh_queue.actors.rules import work
from dsh_queue.actors.rules.live import Hold
from dsh_queue.actors.rules.model.change import NO_CHANGE, Change
from dsh_queue.actors.rules.model.context import RuleContext
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.model.lifecycle import advance
from dsh_queue.actors.rules.options import CallerEnv, RunOptions, resolve, with_options
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run import prompts
from dsh_queue.actors.rules.scheduling import window
from dsh_queue.actors.rules.scheduling.leases import SessionStatus
from dsh_queue.actors.rules.settings import QueueState
from dsh_queue.actors.rules.todo import Todo
from dsh_queue.actors.rules.usage.spending import budget_hold

DEFAULT_CHECK_MINUTES = 30
TODOS_THAT_SHOW_A_HOLD = 50
"""Only the first todos of a held queue show the hold, so that pausing a long queue makes a small update."""


def next_todo(ledger: Ledger, key: str) -> Todo | None:
    """The first pending todo that is not parked, scheduled or waiting on `after`: those are passed over."""
    ready, provider = ledger.index(key).ready, ledger.board.provider
    if not ready:
        return None
    ids = (todo_id for _, todo_id in ready)
    first = next(ids)
    if provider.pass_over and first in provider.refused and len(ready) > 1:
        # The provider has refused the first todo. Try another, to learn whether it refuses them all.
        return ledger.todos[next((todo_id for todo_id in ids if todo_id not in provider.refused), ready[1][1])]
    return ledger.todos[first]


def own_hold(todo: Todo, unmet: tuple[str, ...]) -> Hold | None:
    if todo.parked:
        return Hold(reason="parked", since=todo.updated_at)
    if todo.scheduled:
        return Hold(reason="scheduled", since=todo.updated_at, until=todo.not_before)
    if unmet:
        return Hold(reason="after", since=todo.updated_at, count=len(unmet), todos=unmet)
    return None


def queue_hold(ledger: Ledger, key: str, now: Millis) -> Hold | None:
    """What in the queue's own settings, or in the day's budget, keeps it from starting anything."""
    queue, in_review = ledger.queue(key), ledger.index(key).counts["review"]
    if queue.pause_reason:
        return Hold(reason="paused", since=now)
    if 0 < queue.settings.max_review <= in_review:
        return Hold(reason="review-limit", since=now, count=in_review)
    if queue.settings.window and (opening := window.opens_at(queue.settings.window, now)):
        return Hold(reason="window", since=now, until=opening)
    return budget_hold(ledger, now)


def held_by(ledger: Ledger, key: str, hold: Hold) -> frozenset[str]:
    """The todos that show a queue's hold. A wait for a directory or a slot is the next todo's alone."""
    count = 1 if hold.reason in ("occupied", "slots") else TODOS_THAT_SHOW_A_HOLD
    return frozenset(todo_id for _, todo_id in ledger.index(key).ready[:count])


def behind_stopped_run(round_: Round, session_status: SessionStatus) -> Hold:
    """Why the next todo waits when nothing shows as running: a stopped session is not idle yet."""
    if not session_status.connection:
        return Hold(reason="offline", since=round_.started_at)
    return _occupied_by(round_)


def behind_own_round(ledger: Ledger, todo: Todo) -> Hold | None:
    """A stopped todo can move to another queue while its round winds down, and that round still writes to the todo."""
    round_ = next((each for each in ledger.runs.values() if each.todo_id == todo.id), None) if todo.attempts else None
    return _occupied_by(round_) if round_ else None


def _occupied_by(round_: Round) -> Hold:
    return Hold(reason="occupied", since=round_.started_at, count=1, sessions=(round_.session_id,))


def next_due(ledger: Ledger, key: str) -> Millis:
    """When the queue's soonest scheduled todo comes due; 0 if it has none."""
    scheduled = ledger.index(key).scheduled
    return int(scheduled[0][0]) if scheduled else 0


def release_due(ledger: Ledger, key: str, now: Millis) -> Change:
    due = takewhile(lambda entry: entry[0] <= now, ledger.index(key).scheduled)
    return Change(todos=tuple(replace(ledger.todos[todo_id], scheduled=False) for _, todo_id in due))


def start(ledger: Ledger, context: RuleContext, key: str, directory: str, probe: bool) -> Change:
    """Begin a round on the lease of `directory`, unless something changed since the lease was granted."""
    now, todo, board = context.now(), next_todo(ledger, key), ledger.board
    held = queue_hold(ledger, key, now) or board.paused or (board.hold and not probe)
    if held or todo is None or todo.workspace != directory or key in ledger.runs or directory in ledger.operations:
        return NO_CHANGE
    if behind_own_round(ledger, todo):
        return NO_CHANGE
    if todo.set_aside:
        return Change(todos=(work.to_be_restored(todo, context.new_id(), now),))
    todo = work.afresh(todo) if todo.undone else todo
    defaults = ledger.queue(key).settings
    options = resolve(todo, defaults)
    same_session = _can_continue_session(todo, options)
    round_ = Round(
        todo_id=todo.id,
        number=todo.attempts if todo.repeats_round else todo.attempts + 1,
        workspace=todo.workspace,
        session_id=todo.session_id if same_session else f"session-{context.new_id()}",
        title=prompts.session_title(todo),
        new_session=not same_session,
        prompts=(prompts.opening(todo, context.new_id(), same_session=same_session),),
        time_limit_ms=_minutes(defaults.time_limit_minutes),
        feedback_count=len(todo.feedback),
        probe=probe,
        partial="" if defaults.checkpoints else "off",
        after_hold=todo.next_prompt == "carry-on",
        goal_is_active=todo.goal_is_active and same_session,
        started_at=now,
    )
    running = replace(
        advance(todo, "start", now),
        attempts=round_.number,
        next_prompt="usual",
        repeats_round=False,
        finish_requested=False,
        session_id=round_.session_id,
        session_permission=options.permission,
        session_preset=options.agent_preset,
        session_has_model=bool(options.model or options.effort),
        feedback_answered=todo.feedback_answered if same_session else None,
    )
    return Change(todos=(running,), runs={key: with_check(with_options(round_, options), todo, ledger.queue(key))})


def _can_continue_session(todo: Todo, options: RunOptions) -> bool:
    """A session keeps its preset for good, and its permission and its model until others are set."""
    preset_fits = todo.session_preset in (None, options.agent_preset)
    permission_fits = options.permission or not todo.session_permission
    model_fits = options.model or options.effort or not todo.session_has_model
    return bool(
        todo.session_id and todo.next_prompt != "new-session" and preset_fits and permission_fits and model_fits
    )


def with_check(round_: Round, todo: Todo, queue: QueueState) -> Round:
    return replace(
        round_,
        check=resolve(todo, queue.settings).check,
        check_limit_ms=_minutes(queue.settings.check_limit_minutes or DEFAULT_CHECK_MINUTES),
        check_env=queue.settings.check_env,
        caller_env=caller_env_for_check(todo, queue),
    )


def caller_env_for_check(todo: Todo, queue: QueueState) -> CallerEnv | None:
    """The PATH that came with the todo if it has its own check, or else the queue's. Each falls back to the other."""
    return (todo.caller_env or queue.caller_env) if todo.check else (queue.caller_env or todo.caller_env)


def _minutes(minutes: float) -> int:
    return max(round(minutes * window.MINUTE_MS), 1) if minutes else 0
