"""What the board, its queues and the link may talk to. Nothing here can talk back to them except by signal."""

from dataclasses import dataclass
from itertools import count

from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.feed import Feed
from dsh_queue.actors.host.machine import Machine
from dsh_queue.actors.occupancy import Occupancy
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.scheduling.roster import Session
from dsh_queue.actors.store import Store
from dsh_queue.actors.webhook import Webhook


class World:
    """The `RuleContext` that rules are given."""

    def __init__(self, machine: Machine, ledger: Ledger, occupancy: Occupancy) -> None:
        self.now, self.new_id = machine.now, machine.new_id
        self.real_path, self.is_directory = machine.real_path, machine.is_directory
        self._positions = count(int(max((todo.position for todo in ledger.todos.values()), default=0)) + 1)
        self._floor = occupancy.lease_table

    def next_position(self) -> float:
        return float(next(self._positions))

    def session(self, session_id: str) -> Session | None:
        return self._floor.roster.sessions.get(session_id)


@dataclass(frozen=True)
class Neighbours:
    ledger: Ledger
    store: Store
    occupancy: Occupancy
    feed: Feed
    webhook: Webhook
    dsh: Dsh
    machine: Machine
    context: World
