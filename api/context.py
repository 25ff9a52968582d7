"""How a route reaches the actors."""

from typing import cast

from quart import current_app

from dsh_queue.actors.system import System

SYSTEM = "dsh_queue.system"


def system() -> System:
    return cast(System, current_app.extensions[SYSTEM])
