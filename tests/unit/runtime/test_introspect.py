import re
import time

import trio
from trio.testing import wait_all_tasks_blocked

from dsh_queue.actors.runtime.introspect import STALL_SECONDS, StallWatch, waiting_at
from dsh_queue.actors.runtime.mailbox import Mailbox


async def test_a_task_is_found_in_its_own_code_and_not_in_the_plumbing(nursery):
    async def wait_for_a_letter():
        await Mailbox(1).wait()

    async def outer():
        await wait_for_a_letter()

    nursery.start_soon(outer)
    await wait_all_tasks_blocked()
    (task,) = nursery.child_tasks
    assert re.fullmatch(r"runtime/test_introspect.py:\d+ in wait_for_a_letter", waiting_at(task))


def test_the_stall_watch_names_the_task_that_blocks_and_not_the_one_that_waits(caplog, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    async def hog():
        await wait_all_tasks_blocked()
        clock[0] += 3 * STALL_SECONDS
        done.set()

    async def main():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(hog, name="hog")
            nursery.start_soon(done.wait, name="patient")

    done = trio.Event()
    trio.run(main, instruments=[StallWatch()])
    assert caplog.messages == ["task 'hog' blocked the event loop for 300 ms"]
