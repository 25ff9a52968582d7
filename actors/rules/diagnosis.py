"""The import path at which these types were released. They are defined in `actors.views.diagnosis`."""

from dsh_queue.actors.views.diagnosis import ActorView, Diagnosis, DirectoryView, TaskView

__all__ = ["ActorView", "Diagnosis", "DirectoryView", "TaskView"]
