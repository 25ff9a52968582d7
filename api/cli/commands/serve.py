"""Commands that set the service up: serve, install and uninstall. Each imports what it needs only when it runs."""

import gc
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from dsh_queue.api.cli import USUAL_GC_THRESHOLD
from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.output.terminal import block, say_unwrapped
from dsh_queue.api.home import resolve_home

DshHome = Annotated[Path | None, Option("--dsh-home", metavar="DIR", help="Default: $DSH_HOME, or ~/.dsh.")]


def serve(
    home: o.Home = None,
    host: Annotated[str, Option("--host", metavar="ADDR", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, Option(min=0, max=65535, metavar="N", help="Default: 3090; 0 picks one.")] = None,
    trusted_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another host name that browsers may use. Repeatable.")
    ] = None,
    dsh: Annotated[str | None, Option(metavar="URL", help='The address that your DSH prints, or "embedded".')] = None,
    demo: Annotated[bool, Option("--demo", help="Try it with a scripted model and no API key.")] = False,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    for_bridge: Annotated[bool, Option("--for-bridge", hidden=True)] = False,
) -> None:
    from dsh_queue.api import serve as service

    gc.set_threshold(*USUAL_GC_THRESHOLD)
    options = service.ServeOptions(
        home=home,
        host=host,
        port=port,
        trusted_hosts=tuple(trusted_host or ()),
        dsh=dsh,
        demo=demo,
        open_browser=not no_open,
        for_bridge=for_bridge,
    )
    raise Exit(service.serve(options))


def install(dsh_home: DshHome = None, home: o.Home = None) -> None:
    from dsh_queue.api.bridge import install as bridge

    say_unwrapped(*map(block, bridge.install(dsh_home, resolve_home(home))))


def uninstall(dsh_home: DshHome = None, home: o.Home = None) -> None:
    from dsh_queue.api.bridge import install as bridge

    say_unwrapped(*map(block, bridge.uninstall(dsh_home, resolve_home(home))))
