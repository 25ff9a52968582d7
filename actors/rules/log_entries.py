"""A round's log: what the run said and did. These are wire types, and none of it is stored, since DSH keeps the log."""

from typing import Literal

from dsh_queue.actors.rules.record import Millis, record
from dsh_queue.actors.rules.replies import Done

ENTRY_CHARACTERS = 8_000
PAGE_ENTRIES = 200


@record
class LogEntry:
    seq: int
    """Its place in the session's log. The reasoning and the reply of one message share a number."""
    at: Millis
    kind: Literal["prompt", "steering", "notice", "reasoning", "reply", "call", "result", "subagent", "retry", "end"]
    """A `notice` is DSH telling the model of a subagent, job or goal. An `end` is a turn that did not complete."""
    text: str = ""
    omitted: int = 0
    """How many characters are left out of the middle of `text`, where it has a line that holds only `[…]`."""
    tool: str = ""
    summary: str = ""
    """What a `call` is about, in one line: its command, file or description."""
    call_id: str = ""
    """Pairs a `result` with its `call`."""
    failed: bool = False
    subagent: str = ""
    """On a `subagent` entry, the value of the `subagent` parameter that gives its log."""


@record
class Draft:
    """The end of what the model is writing at this moment."""

    kind: Literal["reasoning", "reply"]
    text: str


@record
class LogPage(Done):
    entries: tuple[LogEntry, ...] = ()
    """The newest entries of the range that was asked for, oldest first."""
    more: bool = False
    """The range has older entries. Ask again with `before` set to the first entry's `seq`."""
    running: bool = False
    draft: Draft | None = None
    """Only in the live log."""


def shorten(text: str) -> tuple[str, int]:
    """Keep both ends of a long text, since a command's verdict is usually last. Also gives the number left out."""
    half = ENTRY_CHARACTERS // 2
    omitted = max(len(text) - ENTRY_CHARACTERS, 0)
    return f"{text[:half]}\n[…]\n{text[-half:]}" if omitted else text, omitted
