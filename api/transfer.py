"""Todos in and out of files: the import and export routes, and moving in on the first start."""

from pathlib import Path
from typing import TYPE_CHECKING

from quart import Blueprint

if TYPE_CHECKING:
    from dsh_queue.actors.system import System

blueprint = Blueprint("transfer", __name__)


async def move_in(system: "System", home: Path) -> None:
    """Take in the original plugin's board.json, once."""
