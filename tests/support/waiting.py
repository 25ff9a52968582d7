"""Waiting for a condition. The deadline only ends a test that has already failed, so it is generous."""

import inspect
import os
import time

import trio

DEADLINE = float(os.environ.get("TEST_DEADLINE", 90))
PAUSE = 0.05


def eventually(condition, what=None, *, timeout=DEADLINE):
    """Return the first true value of `condition()`. `what` is a text, or a function that gives one, for the failure."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise _never(condition, what)
        time.sleep(PAUSE)
    return value


async def eventually_async(condition, what=None, *, timeout=DEADLINE):
    """The same under trio. `condition` may be async."""
    with trio.move_on_after(timeout):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await trio.sleep(PAUSE)
    raise _never(condition, what)


def _never(condition, what):
    return AssertionError(f"never came true: {what() if callable(what) else what or condition}")
