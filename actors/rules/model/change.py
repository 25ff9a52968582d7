"""What a rule decides: a set of rows to write, all or none."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from dsh_queue.actors.rules.notifications.records import OutboxItem
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.report.records import RoundRecord, Span
from dsh_queue.actors.rules.rounds import Diff, Round
from dsh_queue.actors.rules.schedules.schedule import Schedule
from dsh_queue.actors.rules.settings import BoardState, QueueState
from dsh_queue.actors.rules.todo import Todo

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class DiffPart:
    """What one prompt of a round changed."""

    todo_id: str
    round_number: int
    prompt_number: int
    diff: Diff


@dataclass(frozen=True, slots=True)
class Receipt:
    """The answer given to a `requestId`, saved with the change so that a repeat can never act twice."""

    request_id: str
    at: Millis
    reply: str
    fingerprint: str = ""
    """Of the command. Receipts saved in format 1 have none, and answer any command with their id."""


@dataclass(frozen=True, slots=True)
class Change:
    todos: tuple[Todo, ...] = ()
    removed: tuple[str, ...] = ()
    queues: Mapping[str, QueueState] = field(default_factory=dict)
    board: BoardState | None = None
    runs: Mapping[str, Round | None] = field(default_factory=dict)
    """The unfinished round of each queue, or None when it has ended."""
    schedules: Mapping[str, Schedule | None] = field(default_factory=dict)
    """By id. None deletes one."""
    finished: Round | None = None
    amended: Round | None = None
    """A round that finished earlier, and whose check has been run again."""
    diff: DiffPart | None = None
    receipt: Receipt | None = None
    outbox: Mapping[str, OutboxItem | None] = field(default_factory=dict)
    """By id. None deletes one."""
    records: tuple[RoundRecord, ...] = ()
    spans: tuple[Span, ...] = ()
    """These and `records` are only ever added, so two changes cannot clash over them."""
    changes_dependencies: bool = False
    """It adds `after` edges, which were checked for cycles against the board as it stood."""

    def footprint(self) -> set[Hashable]:
        """The rows that it writes. Changes that share no row can be decided on one ledger and committed together."""
        return {
            *(("todo", todo.id) for todo in self.todos),
            *(("import", todo.workspace, todo.import_key) for todo in self.todos if todo.import_key),
            *(("todo", todo_id) for todo_id in self.removed),
            *(("todo", round_.todo_id) for round_ in (self.finished, self.amended) if round_),
            *([("todo", self.diff.todo_id)] if self.diff else []),
            *(("queue", key) for key in self.queues),
            *(("run", key) for key in self.runs),
            *(("schedule", schedule_id) for schedule_id in self.schedules),
            *(("outbox", item_id) for item_id in self.outbox),
            *(["board"] if self.board else []),
            *(["after"] if self.changes_dependencies else []),
        }


NO_CHANGE = Change()


@dataclass(frozen=True, slots=True)
class Decision(Generic[T_co]):
    change: Change
    result: T_co
