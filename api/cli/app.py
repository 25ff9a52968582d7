"""The table of commands."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup


class ServeByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] != "--help"):
            args = ["serve", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(cls=ServeByDefault, pretty_exceptions_enable=False)


@app.callback()
def _root() -> None:
    """A serial TODO queue for DeepSeek Harness."""


@app.command()
def serve(
    home: Path | None = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    trusted_host: list[str] | None = None,
    dsh: str | None = None,
    demo: bool = False,
    no_open: Annotated[bool, typer.Option("--no-open")] = False,
    for_bridge: Annotated[bool, typer.Option("--for-bridge", hidden=True)] = False,
) -> None:
    from dsh_queue.api import serve as service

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
    sys.exit(service.serve(options))
