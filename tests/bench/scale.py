"""Many queues, busy and idle."""

import time

from tests.bench.meters import cpu_seconds, memory_mib
from tests.simulation.crowd import fill, has_drained, make_directories, service_on_simulated_dsh, stats


def drain(folder, workspaces):
    directories = make_directories(folder, workspaces)
    with service_on_simulated_dsh(folder) as (service, dsh):
        service.post("pause")
        total = fill(service, directories, range(10))
        dsh.control("chat_now_and_then", directories=directories, per_second=5)
        began, cpu_before = time.monotonic(), cpu_seconds(service)
        service.post("resume")
        while not has_drained(service):
            time.sleep(1)
        seconds, cpu, tally = time.monotonic() - began, cpu_seconds(service) - cpu_before, dsh.control("tally")
        assert (tally["violations"], tally["todos"], stats(service)["review"]) == ([], total, total)
        return {
            "todos a second": round(total / seconds, 1),
            "CPU ms a todo": round(cpu / total * 1000, 2),
            "MiB": memory_mib(service),
            "chats": tally["chats"],
        }


def many(folder, quick):
    sizes = (100, 300) if quick else (1_000, 10_000)
    small, large = (drain(folder / str(size), size) for size in sizes)
    growth = round(large["CPU ms a todo"] / small["CPU ms a todo"], 2)
    return {f"{sizes[0]} x 10": small, f"{sizes[1]} x 10": large, "growth": growth}


def idle(folder, quick):
    """Each queue has one todo in review and one parked, so that its actor stays alive."""
    directories, seconds = make_directories(folder, 2_000), 10 if quick else 60
    with service_on_simulated_dsh(folder) as (service, dsh):
        fill(service, directories, [0])
        while not has_drained(service):
            time.sleep(1)
        fill(service, directories, [1], parked=True)
        time.sleep(3)
        cpu_before, calls_before = cpu_seconds(service), dsh.control("tally")["calls"]
        time.sleep(seconds)
        return {
            "% of a core": round((cpu_seconds(service) - cpu_before) / seconds * 100, 3),
            "MiB": memory_mib(service),
            "calls to DSH": dsh.control("tally")["calls"] - calls_before,
            "actors": len(service.get("debug/actors")["actors"]),
        }
