"""The board as a subscriber knows it: a snapshot, with every update since."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dsh_queue.actors.rules.record import Json
from dsh_queue.api.cli.client import Summary
from dsh_queue.api.cli.replies import json_of, view

if TYPE_CHECKING:
    from dsh_queue.actors.views.wire import QueueView, SnapshotFrame, TodoView, UpdateFrame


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
        if data["type"] == "snapshot":
            self.todos, self.queues = {}, {}
        elif data["type"] == "update":
            for todo_id in data["removed"]:
                self.todos.pop(todo_id, None)
            for key in data["removedQueues"]:
                self.queues.pop(key, None)
        else:
            return
        frame: SnapshotFrame | UpdateFrame = view(data)
        self.is_live, self.frame, self.changed = True, data, frame.todos
        self.todos.update((todo.id, todo) for todo in self.changed)
        self.queues.update((queue.key, queue) for queue in frame.queues)
        # An update has null for `dsh` and `board` when they have not changed.
        changes = {name: data[name] for name in ("now", "stats", "dsh", "board") if data[name] is not None}
        self.summary = view(json_of(self.summary) | changes)
