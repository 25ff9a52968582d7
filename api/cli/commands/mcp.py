"""`mcp`: the server that other agents talk to."""

from typing import Annotated

from typer import Option

from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client


def mcp(
    start: Annotated[bool, Option("--start", help="Let what it adds run. Without this it arrives parked.")] = False,
    workspace: o.Workspace = None,
    home: o.Home = None,
) -> None:
    # Imported here because the SDK is slow to load, and shell completion loads this module too.
    import trio

    from dsh_queue.api.mcp.server import serve
    from dsh_queue.api.mcp.tools import Caller

    trio.run(serve, Caller(Client(home), o.real_directory(workspace), may_start=start))
