"""Keeps Python's garbage collector from holding up the event loop on a large board.

A full collection visits every object, and stops every thread while it does: about 200 ms at 100,000 todos. So whatever
survives a slow one is frozen, which means that no later collection visits it. A frozen object is still freed when its
last reference goes, as a todo is. Only the few reference cycles that were alive at that moment are kept for good.
"""

import gc
import time

SLOW_SECONDS = 0.015
_FULL = 2


def keep_collections_short() -> None:
    """For the whole process, from now on."""
    youngest, middle, _ = gc.get_threshold()
    gc.set_threshold(youngest, middle, 1)  # or 70,000 new todos could pile up before a full collection came
    gc.callbacks.append(FreezeAfterSlowCollections())


class FreezeAfterSlowCollections:
    """An entry for `gc.callbacks`."""

    def __init__(self) -> None:
        self._began = 0.0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if info["generation"] != _FULL:
            return
        if phase == "start":
            self._began = time.thread_time()  # CPU time, so that a busy machine does not make every collection slow
        elif time.thread_time() - self._began > SLOW_SECONDS:
            gc.freeze()
