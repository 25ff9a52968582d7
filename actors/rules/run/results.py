"""What each result does to a round: it ends the round, or adds another prompt to it."""

from collections.abc import Callable
from dataclasses import replace

from dsh_queue.actors.rules.rounds import ChangedFile, CheckResult, Diff, Outcome, Prompt, Round, Tokens
from dsh_queue.actors.rules.run import prompts
from dsh_queue.actors.rules.run.transcript import Transcript, TurnEnd
from dsh_queue.actors.rules.scheduling import provider
from dsh_queue.actors.rules.todo import ErrorCode, Todo

INTERRUPTIONS_BEFORE_FAILING = 3
CHECK_RETRIES = 2
STOPPED = "Stopped from the board."


def add_transcript(round_: Round, transcript: Transcript, diff: Diff) -> Round:
    """Add the results of one prompt to the round's totals."""
    files = {file.path: file for file in round_.files}
    for new in diff.files:
        old = files.get(new.path, ChangedFile(path=new.path))
        files[new.path] = replace(old, added=old.added + new.added, deleted=old.deleted + new.deleted)
    had, got = round_.tokens, transcript.tokens
    return replace(
        round_,
        sent_at=round_.sent_at or transcript.sent_at,
        at_work=round_.at_work or transcript.answered,
        reply=transcript.reply or round_.reply,
        tokens=Tokens(input=had.input + got.input, output=had.output + got.output, cached=had.cached + got.cached),
        files=tuple(files.values()),
        diff_cut=round_.diff_cut or diff.cut,
        background_jobs=tuple(dict.fromkeys(round_.background_jobs + transcript.background_jobs)),
        goal_blocked=round_.goal_blocked if transcript.goal_blocked is None else transcript.goal_blocked,
    )


def failed(round_: Round, code: ErrorCode, error: str, outcome: Outcome = "failed") -> Round:
    return replace(round_, outcome=outcome, error_code=code, error=error)


def stopped(round_: Round) -> Round:
    return failed(round_, "stopped", STOPPED, "stopped")


def out_of_time(round_: Round) -> Round:
    return failed(round_, "time-limit", "It ran past its queue's time limit.")


def in_new_session(round_: Round, todo: Todo | None, new_id: Callable[[], str]) -> Round:
    """The same round from its beginning, for when the todo's own session cannot be continued."""
    if todo is None:
        return stopped(round_)
    prompt = prompts.opening(todo, new_id(), same_session=False)
    return replace(round_, session_id=f"session-{new_id()}", new_session=True, prompts=(prompt,))


def after_turn(round_: Round, end: TurnEnd) -> Round:
    match end.kind:
        case "completed":
            return replace(round_, outcome="completed")
        case "cancelled":
            return failed(round_, "stopped", "Cancelled inside DSH.", "cancelled")
        case "error" if end.code in provider.ACCOUNT_CODES | provider.FAULT_CODES:
            return replace(round_, outcome="provider", error_code=end.code, error=end.message)
        case "error":
            return failed(round_, "model-error", f"{end.code}: {end.message}")
        case "max-tokens":
            return failed(round_, "max-tokens", "The reply was cut off at the model's token limit.")
        case "blocked":
            return failed(round_, "blocked", "DSH blocked the turn. Is the session archived?")
        case other:
            return failed(round_, "outcome-unknown", f"The turn ended in a way this version does not know: {other}")


def after_interruption(round_: Round, transcript: Transcript, request_id: str) -> Round:
    round_ = replace(round_, interruptions=round_.interruptions + 1, background_jobs=())
    if round_.interruptions >= INTERRUPTIONS_BEFORE_FAILING:
        return failed(round_, "interrupted", f"DSH stopped in the middle of it {round_.interruptions} times.")
    if transcript.prompt == "read":
        return _follow_up(round_, prompts.after_interruption(request_id))
    return _follow_up(round_, replace(round_.prompts[-1], request_id=request_id))  # the model never saw it


def after_check(round_: Round, result: CheckResult, request_id: str) -> Round:
    round_ = replace(round_, checks=(*round_.checks, result))
    if result.passed:
        return round_
    if not result.started or len(round_.checks) > CHECK_RETRIES:
        return failed(round_, "check-failed", prompts.describe_failed_check(result))
    return _follow_up(round_, prompts.after_failed_check(result, request_id))


def _follow_up(round_: Round, prompt: Prompt) -> Round:
    return replace(round_, outcome="running", prompts=(*round_.prompts, prompt))
