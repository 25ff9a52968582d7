"""The part of the board's store that this package reads."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from dsh_queue.actors.checkpoints.history import History
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.todo import Todo
from dsh_queue.actors.storage.database import Database

T = TypeVar("T")


class Records(Protocol):
    ledger: Ledger

    async def read(self, query: Callable[[Database], T]) -> T: ...


async def history_of(records: Records, todo: Todo, *, since: int = 0) -> History:
    return History.of(todo, await records.read(lambda database: database.rounds(todo.id)), since=since)
