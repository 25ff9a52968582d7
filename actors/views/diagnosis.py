"""The debug view: the task tree, each actor's statistics, and who holds or waits for each directory."""

from dsh_queue.actors.rules.record import Millis, record


@record
class TaskView:
    name: str
    waiting_at: str
    """`file:line in function`: the innermost frame of this product that the task is suspended in."""
    nurseries: tuple[tuple["TaskView", ...], ...]


@record
class ActorView:
    name: str
    state: str
    mailbox_depth: int
    mailbox_capacity: int
    mailbox_high_water: int
    handled: int
    handling: str
    """The message being handled, if any. With a large `handling_ms`, this actor is stuck."""
    handling_ms: float
    slowest: str
    slowest_ms: float
    restarts: int
    last_error: str
    recent: tuple[str, ...]


@record
class DirectoryView:
    path: str
    held_by: tuple[str, ...]
    """Queue keys."""
    sessions: tuple[str, ...]
    """DSH sessions at work there."""
    waiting: tuple[str, ...]
    """Queue keys, in order of arrival."""


@record
class Diagnosis:
    now: Millis
    tree: TaskView
    actors: tuple[ActorView, ...]
    directories: tuple[DirectoryView, ...]
    checkpoint_bytes: int = 0
    """The size of the checkpoint store at its latest sweep."""
    checkpoint_limit_bytes: int = 0
