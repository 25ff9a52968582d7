"""The import path at which these types were released. They are defined in `actors.views.wire`."""

from dsh_queue.actors.views.wire import BoardView, Counts, QueueView, SnapshotFrame, TodoView, UpdateFrame, WholeBoard

__all__ = ["BoardView", "Counts", "QueueView", "SnapshotFrame", "TodoView", "UpdateFrame", "WholeBoard"]
