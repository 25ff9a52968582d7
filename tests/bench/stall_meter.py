"""Loaded into a service, it writes down every time that the event loop was late, whatever the cause.

A timer shows what timing each task's steps would miss: the garbage collector, and threads that hold the GIL.
"""

import time

import trio

from dsh_queue.api.server.startup import Service

TICK_SECONDS = 0.005


def install(file):
    run = Service.run

    async def tick():
        with open(file, "a", buffering=1) as log:
            while True:
                began = time.monotonic()
                await trio.sleep(TICK_SECONDS)
                if (late := time.monotonic() - began - TICK_SECONDS) > TICK_SECONDS:
                    log.write(f"{began} {late}\n")

    async def run_with_a_timer(service):
        trio.lowlevel.spawn_system_task(tick)
        await run(service)

    Service.run = run_with_a_timer


def longest_ms(file, since):
    stalls = (tuple(map(float, line.split())) for line in file.read_text().splitlines())
    return round(1000 * max((late for began, late in stalls if began + late >= since), default=TICK_SECONDS))
