"""Ten minutes of todos coming and going, while subscribers and DSH keep reconnecting."""

import time
from itertools import count

import psutil
import trio

from tests.bench.clients import deaf_subscriber, subscriber
from tests.bench.meters import memory_mib
from tests.simulation.crowd import fill, has_drained, make_directories, service_on_simulated_dsh
from tests.support import eventually


def soak(folder, quick):
    directories, samples, minutes = make_directories(folder, 50), [], 2 if quick else 10
    with service_on_simulated_dsh(folder) as (service, dsh):
        dsh.control("chat_now_and_then", directories=directories, per_second=0.5)
        began = time.monotonic()
        for number in count():
            trio.run(_one_batch, service, dsh, directories, number)
            if time.monotonic() - began >= 60 * (len(samples) + 1):
                samples.append(_sample(service))
            if len(samples) == minutes:
                break
        tally = dsh.control("tally")
        assert (tally["violations"], tally["todos"]) == ([], (number + 1) * len(directories))
    by_minute = {name: " ".join(str(sample[name]) for sample in samples) for name in samples[0]}
    return by_minute | {"todos": tally["todos"], "DSH reconnects": number + 1, "subscriptions": (number + 1) * 11}


async def _one_batch(service, dsh, directories, number):
    async def listen():
        async with subscriber(service) as socket:
            while True:
                await socket.get_message()

    def work():
        fill(service, directories, [number])
        dsh.control("reconnect")
        eventually(lambda: has_drained(service))
        for todo in service.get("v1/todos", status="review", limit=1_000)["todos"]:
            service.post("accept", id=todo["id"], requestId=todo["id"])
        service.post("clearAccepted")

    with deaf_subscriber(service):
        async with trio.open_nursery() as nursery:
            for _ in range(10):
                nursery.start_soon(listen)
            await trio.to_thread.run_sync(work)
            nursery.cancel_scope.cancel()


def _sample(service):
    def tasks(task):
        return 1 + sum(tasks(child) for nursery in task["nurseries"] for child in nursery)

    time.sleep(4)  # idle connections to DSH expire
    files = psutil.Process(service.process.pid).num_fds()
    return {"MiB": memory_mib(service), "tasks": tasks(service.get("debug/actors")["tree"]), "files": files}
