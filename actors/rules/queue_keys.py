"""The key that names each queue. It is apart from `todo.py` so that the command line need not import the records."""

from typing import Literal

QueueKind = Literal["global", "workspace"]

GLOBAL_QUEUE = "global"
WORKSPACE_PREFIX = "workspace:"


def queue_key_for(kind: QueueKind, workspace: str) -> str:
    return GLOBAL_QUEUE if kind == "global" else WORKSPACE_PREFIX + workspace


def directory_of(queue_key: str) -> str:
    """The directory a queue works in; empty for the global queue, whose todos each name their own."""
    return "" if queue_key == GLOBAL_QUEUE else queue_key.removeprefix(WORKSPACE_PREFIX)
