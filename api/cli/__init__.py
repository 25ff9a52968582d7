"""The `dsh-queue` command. It is a client of the service's HTTP routes, and imports the server only to `serve`."""

import gc
import io
import sys

USUAL_GC_THRESHOLD = gc.get_threshold()


def main() -> None:
    # Most commands are over in a tenth of a second, nearly all of it imports, which leave no garbage worth collecting.
    gc.set_threshold(100_000)
    from dsh_queue.api.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a pipe in an old code page. A terminal that cannot show a title still gets its row.
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")
    try:
        app(prog_name="dsh-queue")
    finally:
        gc.freeze()  # or Python would walk every object once more on its way out
