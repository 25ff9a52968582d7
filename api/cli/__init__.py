"""The `dsh-queue` command. It is a client of the service's HTTP routes, and imports the server only to `serve`."""

from dsh_queue.api.cli.app import app


def main() -> None:
    app(prog_name="dsh-queue")
