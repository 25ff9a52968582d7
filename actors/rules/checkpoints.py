"""What is stored about a todo's changes to its directory, and about operations on those changes.

An operation is work on a directory that is not a run. It is saved on its todo first, and then carried out under the
directory's lease, ahead of the next todo.
"""

from typing import Literal

from dsh_queue.actors.rules.record import Millis, record

Partial = Literal["", "off", "home", "too-many-files", "too-many-bytes", "store-full", "failed", "freed", "not-taken"]
"""Why a round has no checkpoints; empty if it has them."""

WHY_PARTIAL: dict[Partial, str] = {
    "off": "checkpoints were turned off for its queue",
    "home": "checkpoints are never taken of a home or root directory",
    "too-many-files": "its directory holds too many files",
    "too-many-bytes": "its directory holds too many bytes",
    "store-full": "the checkpoint store was full",
    "failed": "its directory could not be copied (service.log has the cause)",
    "freed": "its checkpoints are no longer in the store",
    "not-taken": "it ran elsewhere, or before dsh-queue took checkpoints",
}

OperationKind = Literal["reject", "restore", "commit", "set-aside", "recheck"]
KeptReason = Literal["ignored", "too-large", "unreadable", "nested-repository"]


@record
class Commit:
    hash: str
    subject: str


@record
class Kept:
    """A file that the todo changed and that an operation leaves as it is."""

    path: str
    reason: KeptReason


@record
class Plan:
    """What a reject or a restore will write. It is saved before the first write, so that a restart can finish it."""

    writes: str
    """The id of a list of edits in the checkpoint store."""
    steps: dict[str, str]
    """The same, split up by the todo whose changes they undo or restore."""
    paths: tuple[str, ...] = ()
    """If only some files were asked for: those that it undoes, with the other name of each that was renamed."""
    kept: tuple[Kept, ...] = ()


@record
class OperationSummary:
    """What outside programs see of an operation that is waiting or under way."""

    id: str
    kind: OperationKind
    requested_at: Millis


@record
class Operation(OperationSummary):
    position: float = 0
    """Orders the operations that were requested within one millisecond."""
    request_id: str = ""
    fingerprint: str = ""
    """With `request_id`, for the receipt that holds the operation's result."""
    with_later: bool = False
    paths: tuple[str, ...] = ()
    message: str = ""
    accept: bool = False
    """Accept the todo if the commit succeeds."""
    before_run: bool = False
    """It brings back a todo's set-aside changes because the todo is about to run again."""
    plan: Plan | None = None


@record
class OperationResult:
    id: str
    kind: OperationKind
    at: Millis
    ok: bool = True
    code: str = ""
    error: str = ""
    files: tuple[str, ...] = ()
    """The files in conflict."""
    todos: tuple[str, ...] = ()
    """The todos in the way or, if it succeeded, the others that it took along."""
    output: str = ""
    kept: tuple[Kept, ...] = ()


@record
class Undo:
    """A removal of the todo's changes that `restore` can take back."""

    edits: str
    """The id of what was written, in the checkpoint store."""
    at: Millis
    round: int
    """The todo's latest round at the time."""
    paths: tuple[str, ...] = ()
    """Empty if the whole todo was undone."""
    with_todos: tuple[str, ...] = ()


@record
class EarlierState:
    status: Literal["pending", "running", "review", "accepted", "failed"]
    error: str = ""
    error_code: str = ""
    review_at: Millis = 0
    accepted_at: Millis = 0


@record
class Work:
    """Which of a todo's rounds have their changes where. Each number is that of the latest round of its kind."""

    changed: int = 0
    """Changed files."""
    discarded: int = 0
    """No longer counts: the todo was rejected and then run again, or was moved to another directory."""
    committed: int = 0
    undos: tuple[Undo, ...] = ()
    """Oldest first."""
    before_reject: EarlierState | None = None
    """Set if the changes were thrown out, so that a new round does without them. Those set aside come back for it."""

    @property
    def undone_paths(self) -> dict[str, int]:
        """The files that were rejected alone, each with the latest round whose change to it was undone."""
        return {path: undo.round for undo in self.undos for path in undo.paths}
