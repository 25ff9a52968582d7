"""The `dsh-queue` command. It is a client of the service's HTTP routes, and imports the server only to `serve`."""

import io
import sys

from dsh_queue.api.cli.app import app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that cannot show a title still gets its row
    app(prog_name="dsh-queue")
