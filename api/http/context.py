"""How a route reaches the actors, and the rest of the running service."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, cast

import trio
from quart import current_app

from dsh_queue.actors.system import System
from dsh_queue.api.http.slow_peers import SlowPeers

AwakeState = Literal["off", "idle", "awake", "impossible"]


@dataclass(frozen=True, kw_only=True)
class Context:
    system: System
    embedded_login: Callable[[], str] = str
    """The address that logs a browser in to the embedded DSH; empty while none is running."""
    awake: Callable[[], Awaitable[AwakeState]] | None = None
    """None where nothing is there to keep the computer awake."""
    closing: trio.Event = field(default_factory=trio.Event)
    slow_peers: SlowPeers = field(default_factory=SlowPeers)


def context() -> Context:
    return cast(Context, current_app.extensions["dsh_queue"])


def system() -> System:
    return context().system
