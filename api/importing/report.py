"""What an import did. It stands apart from the readers so that the command line can show it without loading them."""

from typing import Literal

from dsh_queue.actors.rules.record import record
from dsh_queue.actors.rules.todo import QueueKind, Status

ListFormat = Literal["markdown", "text", "csv"]
Format = Literal[ListFormat, "board"]


@record
class ImportedTodo:
    id: str
    """Empty in a dry run of a list."""
    title: str
    note: str
    queue: QueueKind
    workspace: str
    status: Status
    parked: bool
    line: int
    """Where it begins in a list, or its row in a board file."""


@record
class Imported:
    ok: Literal[True] = True
    format: Format
    dry_run: bool
    added: int
    skipped: int = 0
    """Rows whose ids the board already has."""
    todos: tuple[ImportedTodo, ...]
    remarks: tuple[str, ...]
    """What was passed over or mended, by line or row."""
