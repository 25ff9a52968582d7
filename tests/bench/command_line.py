"""How long everyday commands take, against a Python that imports the least that any client of the service needs."""

import subprocess
import sys
import time

from dsh_queue.api.demo.scripted_model import ScriptedModel
from tests.bench.meters import median_ms, ratio
from tests.support import DSH_QUEUE, Service
from tests.support.process import clean_environment

FLOOR = "import http.client, json"


def _completing(*words):
    asking = {"COMP_WORDS": " ".join(["dsh-queue", *words]), "COMP_CWORD": str(len(words))}
    return [DSH_QUEUE], asking | {"_DSH_QUEUE_COMPLETE": "complete_bash"}


def command_line(folder, quick):
    (listed := folder / "listed").mkdir()
    commands = {
        FLOOR: ([sys.executable, "-c", FLOOR], {}),
        "list": ([DSH_QUEUE, "list", "-w", listed], {}),
        "add": ([DSH_QUEUE, "add", "one more", "--parked", "-w", folder], {}),
        "complete a command": _completing(""),
        "complete an id": _completing("show", "a"),
    }
    # An installed package comes with its bytecode, so the first turn writes it and is not counted.
    env = clean_environment(DSH_QUEUE_HOME=folder / "home", PYTHONPYCACHEPREFIX=folder / "bytecode")
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    seconds = {name: [] for name in commands}
    with ScriptedModel() as model, Service(folder / "home", model=model) as service:
        service.wait_until_connected()
        for number in range(40):
            service.create(f"Todo number {number}", listed, parked=True)
        for _ in range(1 + (7 if quick else 30)):
            for name, (command, more) in commands.items():
                began = time.perf_counter()
                subprocess.run(command, env=env | more, check=True, capture_output=True)
                seconds[name].append(time.perf_counter() - began)
    floor = seconds[FLOOR][1:]
    return {name: {"ms": median_ms(each[1:]), "ratio": ratio(each[1:], floor)} for name, each in seconds.items()}
