"""From sending a write to the last of 100 subscribers having it."""

import time
from contextlib import AsyncExitStack

import httpx
import trio

from tests.bench.bare_broadcast import BareBroadcast
from tests.bench.clients import deaf_subscriber, subscriber
from tests.bench.meters import median_ms, ratio
from tests.simulation.crowd import service_on_simulated_dsh

SUBSCRIBERS = 100


def fan_out(folder, quick):
    with service_on_simulated_dsh(folder) as (service, _), BareBroadcast(folder / "bare.log") as bare:
        todo_id = service.create("Watched", folder, parked=True)
        figures = {"all reading": trio.run(_compare, service, bare, todo_id, 40 if quick else 200)}
        deaf = [deaf_subscriber(service) for _ in range(10)]
        for number in range(150):  # more than their sockets' buffers hold
            service.post("patch", id=todo_id, note=f"{number} " + "x" * 49_000)
        service.post("patch", id=todo_id, note="")
        figures["with 10 that never read"] = trio.run(_compare, service, bare, todo_id, 40 if quick else 200)
        for connection in deaf:
            connection.close()
    return figures


async def _compare(service, bare, todo_id, rounds):
    async def broadcast(server, body):
        began = time.perf_counter()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(lambda: http.post(f"{server.url}api", headers=server.headers, **body))
            frames = [await socket.get_message() for socket in sockets[server]]
            seconds[server].append(time.perf_counter() - began)
        return frames[-1]

    sockets, seconds = {}, {service: [], bare: []}
    async with AsyncExitStack() as stack:
        http = await stack.enter_async_context(httpx.AsyncClient(trust_env=False))
        for server in (service, bare):
            sockets[server] = [await stack.enter_async_context(subscriber(server)) for _ in range(SUBSCRIBERS)]
            for socket in sockets[server]:
                await socket.get_message()
        for number in range(rounds):
            frame = await broadcast(service, {"json": {"action": "patch", "id": todo_id, "title": f"edit {number}"}})
            assert f"edit {number}" in frame
            await broadcast(bare, {"content": frame})
    ours, floor = seconds[service], seconds[bare]
    return {"bare ms": median_ms(floor), "ours ms": median_ms(ours), "ours / bare": ratio(ours, floor)}
