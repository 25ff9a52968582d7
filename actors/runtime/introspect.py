"""Looking at running tasks from outside, using only trio's public attributes."""

import logging
import time
from pathlib import PurePath
from types import FrameType

import trio
from trio.lowlevel import Task

log = logging.getLogger(__name__)

STALL_SECONDS = 0.1


def waiting_at(task: Task) -> str:
    """Where a task is suspended: its innermost frame in our own code. A frame in trio would not say what it awaits."""
    frames = list(task.iter_await_frames())
    if not frames:
        return "running"
    frame, line = max(reversed(frames), key=lambda found: _interest(found[0]))
    return f"{'/'.join(PurePath(frame.f_code.co_filename).parts[-2:])}:{line} in {frame.f_code.co_name}"


def _interest(frame: FrameType) -> int:
    module = frame.f_globals.get("__name__", "")
    if module.startswith("trio._core"):
        return -1
    if module.startswith(("trio.", "contextlib", f"{__package__}.mailbox", f"{__package__}.timing")):
        return 0
    return 1 if "site-packages" in frame.f_code.co_filename and not module.startswith("dsh_queue.") else 2


class StallWatch(trio.abc.Instrument):
    """Logs the name of any task that blocks the event loop for longer than `STALL_SECONDS`."""

    def __init__(self) -> None:
        self._began = time.perf_counter()

    def before_task_step(self, task: Task) -> None:
        self._began = time.perf_counter()

    def after_task_step(self, task: Task) -> None:
        if (seconds := time.perf_counter() - self._began) > STALL_SECONDS:
            log.warning("task %r blocked the event loop for %.0f ms", task.name, seconds * 1000)
