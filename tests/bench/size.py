"""What one write, one update, a start and a whole-board read cost as the board grows. All its todos share one queue."""

import json
import threading
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import httpx
import trio

from tests.bench.clients import subscriber
from tests.bench.meters import median_ms, memory_mib, ratio
from tests.bench.plot import plot
from tests.simulation.crowd import fill, has_drained, make_directories, service_on_simulated_dsh

PLOT = Path(__file__).parents[2] / "docs" / "images" / "cost-against-size.svg"


def cost_against_size(folder, quick):
    sizes = (0, 10_000) if quick else (0, 1_000, 10_000, 100_000)
    crowded, spare = make_directories(folder, 2)
    figures, boards = {size: {} for size in sizes}, {}
    with ExitStack() as stack:
        for size in sizes:
            service, _ = boards[size] = stack.enter_context(service_on_simulated_dsh(folder / str(size)))
            service.post("pause", queueKey=f"workspace:{crowded}")
            fill(service, [crowded], range(size), note="A note of an ordinary length. " * 4)
            service.stop()
            began = time.monotonic()
            service.start().wait_until_connected()
            figures[size] |= {"start s": round(time.monotonic() - began, 1), "MiB": memory_mib(service)}
        time.sleep(3)  # the day's backup
        writes = _time_writes({size: service for size, (service, _) in boards.items()}, crowded)
        for size, (service, _) in boards.items():
            figures[size] |= {
                "write ms": median_ms(writes[size]),
                "write / empty": ratio(writes[size], writes[0]),
                "update bytes": trio.run(_largest_update, service, crowded),
            }
        whole_board = _read_while_dispatching(boards[sizes[-1]][0], spare)
    if not quick:
        PLOT.write_text(plot({size: figures[size]["write ms"] for size in sizes}))
    return {f"{size} todos": figures[size] for size in sizes} | {"GET api on the largest": whole_board}


def _time_writes(services, directory):
    """Create, edit, move to the front and delete, on each board in turn."""
    seconds = {size: [] for size in services}
    clients = {size: httpx.Client(headers=each.headers, trust_env=False) for size, each in services.items()}
    first = {size: each.create("first", directory) for size, each in services.items()}
    first |= {size: each.get("v1/todos", limit=1)["todos"][0]["id"] for size, each in services.items()}

    def write(size, action, **fields):
        began = time.perf_counter()
        reply = clients[size].post(f"{services[size].url}api", json={"action": action, **fields}).json()
        seconds[size].append(time.perf_counter() - began)
        assert reply["ok"], reply
        return reply

    for _ in range(200):
        for size in services:
            todo_id = write(size, "create", title="One more", workspace=directory)["todo"]["id"]
            write(size, "patch", id=todo_id, title="Edited")
            write(size, "move", id=todo_id, before=first[size])
            write(size, "remove", id=todo_id)
    return seconds


async def _largest_update(service, directory):
    async with subscriber(service) as socket:
        await socket.get_message()
        todo_id = await trio.to_thread.run_sync(service.create, "One more", directory)
        await trio.to_thread.run_sync(lambda: service.post("patch", id=todo_id, title="Edited"))
        await trio.to_thread.run_sync(lambda: service.post("remove", id=todo_id))
        frames = []
        while not frames or todo_id not in json.loads(frames[-1])["removed"]:
            frames.append(await socket.get_message())
    return max(len(frame.encode()) for frame in frames)


def _read_while_dispatching(service, directory):
    key, window = f"workspace:{directory}", {}

    def read():
        window["began"] = time.time() * 1000
        window["bytes"] = len(service.http.get("api").content)
        window["ended"] = time.time() * 1000

    fill(service, [directory], range(1_000))
    time.sleep(1)
    reader = threading.Thread(target=read)
    reader.start()
    reader.join()
    service.post("pause", queueKey=key)
    starts = sorted(todo["startedAt"] for todo in service.get("v1/todos", queueKey=key, limit=1_000)["todos"])
    during = [window["began"], *(at for at in starts if window["began"] < at < window["ended"]), window["ended"]]
    assert not has_drained(service) and starts[0] == 0, "the queue ran dry during the read"
    return {
        "MB": round(window["bytes"] / 1e6),
        "s": round((window["ended"] - window["began"]) / 1000, 1),
        "todos started meanwhile": len(during) - 2,
        "longest gap between them ms": round(max(later - earlier for earlier, later in pairwise(during))),
        "connections lost": (service.home / "service.log").read_text().count("connection to DSH was lost"),
    }
