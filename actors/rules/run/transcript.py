"""What a session's log says about one prompt, and what a run should therefore do next.

The log is the only evidence of how a turn went. An ordinary run and one picked up after a crash both come through
`judge`, so recovery has no path of its own.
"""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal

from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.rounds import ChangedFile, CheckResult, Diff, Outcome, Prompt, Round, Tokens
from dsh_queue.actors.rules.run import prompts
from dsh_queue.actors.rules.scheduling import provider

INTERRUPTIONS_BEFORE_FAILING = 3
CHECK_RETRIES = 2


@dataclass(frozen=True)
class TurnEnd:
    kind: str
    """`completed`, `cancelled`, `interrupted`, `error`, `blocked`, `max-tokens`, or one that DSH has added since."""
    code: str = ""
    message: str = ""


@dataclass(frozen=True)
class Transcript:
    """Everything from one prompt onwards."""

    prompt: Literal["absent", "queued", "taken", "read"] = "absent"
    """`queued` is in the session's inbox; `taken` has left it, but has not been shown to the model."""
    sent_at: Millis = 0
    end: TurnEnd | None = None
    """How the latest turn ended; None while one is open."""
    more_to_come: bool = False
    """A subagent has not reported back, a goal is still active, or a message waits in the inbox."""
    answered: bool = False
    reply: str = ""
    tokens: Tokens = field(default_factory=Tokens)
    changes: tuple[int, ...] = ()
    """DSH's handles for the diffs of the turns that changed files."""
    background_jobs: tuple[str, ...] = ()
    goal_blocked: str | None = None
    """Why the session's goal is unmet; empty if it was met, and None if there is no news of one."""


class Next(Enum):
    DELIVER = auto()
    WAIT = auto()
    RESUME = auto()
    CONCLUDE = auto()


def judge(transcript: Transcript, *, stalled: bool) -> Next:
    """For a session that looks quiet. `stalled` means it has stayed so for longer than DSH ever takes to wake one."""
    end = transcript.end
    if transcript.prompt == "absent":
        return Next.DELIVER
    if transcript.prompt == "queued" or end is None or (end.kind == "completed" and transcript.more_to_come):
        return Next.RESUME if stalled else Next.WAIT
    return Next.RESUME if end.kind == "interrupted" else Next.CONCLUDE


def absorb(round_: Round, transcript: Transcript, diff: Diff) -> Round:
    """Add what one prompt brought to the round's totals."""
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


def failed(round_: Round, code: str, error: str, outcome: Outcome = "failed") -> Round:
    return replace(round_, outcome=outcome, error_code=code, error=error)


def after_turn(round_: Round, end: TurnEnd) -> Round:
    match end.kind:
        case "completed":
            return replace(round_, outcome="completed")
        case "cancelled":
            return failed(round_, "stopped", "Cancelled inside DSH.", "cancelled")
        case "error" if end.code in provider.ACCOUNT_CODES | provider.FAULT_CODES:
            return failed(round_, end.code, end.message, "provider")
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
    if len(round_.checks) > CHECK_RETRIES:
        return failed(round_, "check-failed", prompts.describe_failed_check(result))
    return _follow_up(round_, prompts.after_failed_check(result, request_id))


def _follow_up(round_: Round, prompt: Prompt) -> Round:
    return replace(round_, outcome="running", prompts=(*round_.prompts, prompt))
