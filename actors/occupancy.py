"""The one actor that knows who is working where. It checks and grants in a single step; the rules are in `Floor`."""

from dataclasses import dataclass

from dsh_queue.actors.dsh.stream import Baseline
from dsh_queue.actors.host.machine import Machine
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.scheduling.leases import Claim, Floor, Standing
from dsh_queue.actors.rules.scheduling.roster import Roster, SessionEvent
from dsh_queue.actors.runtime.actor import Actor
from dsh_queue.actors.runtime.mailbox import Signals
from dsh_queue.actors.runtime.timing import alarm_in
from dsh_queue.actors.store import Committed


@dataclass(frozen=True)
class Told:
    ticket: str
    standing: Standing


@dataclass(frozen=True)
class Claimed:
    key: str
    claim: Claim | None
    tell: Signals[Told]


@dataclass(frozen=True)
class Disconnected:
    pass


Message = Claimed | Baseline | SessionEvent | Disconnected | Committed


class Occupancy(Actor[Message]):
    def __init__(self, ledger: Ledger, machine: Machine) -> None:
        super().__init__("occupancy", capacity=1024)
        self.floor = Floor()
        self._ledger, self._machine = ledger, machine
        self._tell: dict[str, Signals[Told]] = {}
        # Runs that outlived the last start keep their directories, whichever queue speaks first.
        for key, run in ledger.runs.items():
            self.floor.claim(key, Claim("", run.workspace, run.session_id, run.probe))

    def describe(self) -> str:
        return f"{len(self.floor.places)} claims, {len(self.floor.roster.families)} sessions at work"

    async def handle(self, message: Message) -> None:
        match message:
            case Claimed(key, None):
                self.floor.claim(key, None)
                self._tell.pop(key, None)
            case Claimed(key, claim, tell):
                self.floor.claim(key, claim)
                self._tell[key] = tell
            case Baseline(sessions, meanwhile):
                self.floor.connect(Roster(sessions))
                for event in meanwhile:
                    self.floor.roster.hear(event, self._machine.now())
            case Disconnected():
                self.floor.disconnect()
            case Committed():
                pass  # the step reads the board's settings, pause and hold afresh
            case _:
                self.floor.roster.hear(message, self._machine.now())

    async def step(self) -> None:
        now, board = self._machine.now(), self._ledger.board
        for key, standing in self.floor.settle(board, now).items():
            if tell := self._tell.get(key):
                tell.signal(Told(self.floor.places[key].claim.ticket, standing))
        moments = (self.floor.roster.next_expiry, board.hold.retry_at if board.hold else 0)
        if soonest := min((moment for moment in moments if moment > now), default=0):
            self.alarm = alarm_in(soonest - now)
