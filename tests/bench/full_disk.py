"""The service on a real disk that fills up: a 16 MiB tmpfs in a mount namespace of its own. Linux only."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support import Service, eventually


def full_disk(folder, quick):
    command = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __name__, folder]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))


def _measure(home):
    home.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "none", home], check=True)

    def free_mb():
        return round(shutil.disk_usage(home).free / 1e6, 2)

    def leave_free(size):
        with suppress(OSError), (home / "filler").open("ab", buffering=0) as filler:
            filler.write(bytes(max(shutil.disk_usage(home).free - size, 0)))

    def add(count):
        return service.post("createMany", todos=[{"title": "large", "note": "x" * 50_000, "parked": True}] * count)

    with Service(home) as service:
        ids = [todo["id"] for todo in add(40)["todos"]]
        leave_free(5_700_000)
        figures = {"free MB": free_mb(), "a 7 MB write": add(140)["code"], "free MB after it": free_mb()}
        for ending in (service.kill, service.stop):
            while add(1)["ok"]:
                pass
            count = service.get("v1/board")["stats"]["pending"]
            ending()
            leave_free(0)
            service.start()
            assert service.get("v1/board")["stats"]["pending"] == count
            eventually(lambda: not (home / "backups" / "draft").exists())
            leave_free(0)
            deleted = [service.post("remove", id=ids.pop())["ok"] for _ in range(20)]
            figures[f"after a {ending.__name__} with no byte free"] = {
                "todos of 50 KB deleted, of 20": sum(deleted),
                "a new todo is taken": add(1)["ok"],
                "board.db and its log MB": round(sum(file.stat().st_size for file in home.glob("board.db*")) / 1e6, 2),
                "todos before": count,
            }
    return figures


if __name__ == "__main__":
    print(json.dumps(_measure(Path(sys.argv[1]) / "home")))
