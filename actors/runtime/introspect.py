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
    """Where a task is suspended: its innermost frame outside trio and this package, which only ever say "parked"."""
    found: tuple[FrameType, int] | None = None
    for frame, line in task.iter_await_frames():
        module = frame.f_globals.get("__name__", "")
        is_plumbing = module.startswith(("trio.", "contextlib", f"{__package__}.mailbox", f"{__package__}.timing"))
        if found is None or not is_plumbing:
            found = frame, line
    if found is None:
        return "running"
    frame, line = found
    return f"{'/'.join(PurePath(frame.f_code.co_filename).parts[-2:])}:{line} in {frame.f_code.co_name}"


class StallWatch(trio.abc.Instrument):
    """Names any task that keeps every other task from running."""

    def __init__(self) -> None:
        self._began = time.perf_counter()

    def before_task_step(self, task: Task) -> None:
        self._began = time.perf_counter()

    def after_task_step(self, task: Task) -> None:
        if (seconds := time.perf_counter() - self._began) > STALL_SECONDS:
            log.warning("task %r blocked the event loop for %.0f ms", task.name, seconds * 1000)
