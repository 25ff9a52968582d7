"""The board as a subscriber knows it: a snapshot, with every update since."""

from dataclasses import dataclass, field

from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.views.wire import QueueView, SnapshotFrame, TodoView, UpdateFrame
from dsh_queue.api.cli.client import Summary, read_as


@dataclass
class Mirror:
    summary: Summary
    todos: dict[str, TodoView] = field(default_factory=dict)
    queues: dict[str, QueueView] = field(default_factory=dict)
    is_live: bool = False
    frame: Json | None = None
    """The frame that has just arrived, if one has."""
    changed: tuple[TodoView, ...] = ()
    """The todos in the latest frame."""

    def apply(self, data: Json) -> None:
        frame: SnapshotFrame | UpdateFrame
        if data["type"] == "snapshot":
            frame = read_as(SnapshotFrame, data)
            self.todos, self.queues = {}, {}
        elif data["type"] == "update":
            frame = read_as(UpdateFrame, data)
            for todo_id in frame.removed:
                self.todos.pop(todo_id, None)
            for key in frame.removed_queues:
                self.queues.pop(key, None)
        else:
            return
        self.todos.update((todo.id, todo) for todo in frame.todos)
        self.queues.update((queue.key, queue) for queue in frame.queues)
        self.summary = Summary(
            now=frame.now, stats=frame.stats, dsh=frame.dsh or self.summary.dsh, board=frame.board or self.summary.board
        )
        self.is_live, self.frame, self.changed = True, data, frame.todos
