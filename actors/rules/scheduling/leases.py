"""Who may work where: directory leases and run slots, granted first come, first served.

A queue makes a `Claim`, and is told its `ClaimStatus` whenever that changes. Each event re-examines only the claims
on the directories it touched, so the cost does not grow with the number of queues that wait.
"""

from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import count

from dsh_queue.actors.rules.live import Hold, Need
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.scheduling.directories import DirectoryIndex, SetsByKey
from dsh_queue.actors.rules.scheduling.roster import Roster
from dsh_queue.actors.rules.settings import BoardState


@dataclass(frozen=True, slots=True)
class Claim:
    """A queue wants to work in `directory` or, if it names a session, already does."""

    ticket: str
    """A claim with the same ticket as the last one keeps its place in line, or its lease."""
    directory: str
    session_id: str = ""
    probe: bool = False


@dataclass(frozen=True, slots=True)
class Granted:
    probe: bool


@dataclass(frozen=True, slots=True)
class SessionStatus:
    """What a run needs to know of its own family and its directory."""

    connection: int = 0
    """Counts connections to DSH; 0 while there is none."""
    event_count: int = 0
    """Rises whenever the family does anything, so that a short turn cannot pass unnoticed."""
    busy: bool = False
    running: bool = False
    """The session itself, as opposed to its subagents."""
    subagents: tuple[tuple[str, str], ...] = ()
    """Those at work, each with its parent."""
    needs: tuple[Need, ...] = ()
    company: tuple[str, ...] = ()

    @property
    def is_quiet(self) -> bool:
        return bool(self.connection) and not self.busy

    @property
    def stamp(self) -> tuple[int, int]:
        return self.connection, self.event_count


ClaimStatus = Hold | Granted | SessionStatus


@dataclass(slots=True)
class ClaimEntry:
    claim: Claim
    arrival: int
    leased: bool = False
    in_line: bool = False
    event_count: int = 0
    claim_status: ClaimStatus | None = None


class LeaseTable:
    def __init__(self) -> None:
        self.roster = Roster()
        self.entries: dict[str, ClaimEntry] = {}
        self.leases = DirectoryIndex()
        self.waiters = DirectoryIndex()
        self._leased: set[str] = set()
        self._by_session = SetsByKey()
        self._line: list[tuple[int, str]] = []
        """A heap of the waiters whose directory was free when last looked at."""
        self._arrivals = count()
        self._connections = count(1)
        self._connection = 0
        self._conditions: object = None
        self._unsettled: set[str] = set()

    def connect(self, roster: Roster) -> None:
        self.roster, self._connection = roster, next(self._connections)

    def disconnect(self) -> None:
        self.roster, self._connection = Roster(), 0

    def claim(self, key: str, claim: Claim | None) -> None:
        old = self._vacate(key)
        if claim is None:
            return
        place = old if old and old.claim.ticket == claim.ticket else ClaimEntry(claim, next(self._arrivals))
        place.claim, place.leased = claim, place.leased or bool(claim.session_id)
        self._occupy(key, place)

    def settle(self, board: BoardState, now: Millis) -> dict[str, ClaimStatus]:
        """Grant what can be granted. Returns the standings that changed."""
        self.roster.expire(now)
        gate, nested = self._gate(board), board.settings.nested
        if self._conditions != (conditions := (gate, board.settings, self._connection)):
            self._conditions = conditions
            self._unsettled.update(self.entries)
        self._gather(nested)
        for key in self._unsettled:
            place = self.entries[key]
            if not place.leased and not place.in_line:
                place.in_line = True
                heappush(self._line, (place.arrival, key))
        self._grant(board, gate, now)
        self._gather(nested)
        news = {key: self._claim_status(self.entries[key], board, gate, now) for key in sorted(self._unsettled)}
        self._unsettled.clear()
        news = {
            key: claim_status for key, claim_status in news.items() if claim_status != self.entries[key].claim_status
        }
        for key, claim_status in news.items():
            self.entries[key].claim_status = claim_status
        return news

    def _gate(self, board: BoardState) -> Hold | None:
        """What keeps every queue waiting."""
        if board.paused:
            return Hold(reason="paused")
        if not self._connection:
            return Hold(reason="offline")
        if board.hold:
            return Hold(reason="provider", since=board.hold.since, until=board.hold.retry_at)
        return None

    def _gather(self, nested: bool) -> None:
        """Mark the claims that recent events may have affected."""
        for directory in self.roster.changed_directories:
            waiting = self.waiters.near(directory, nested=nested)
            self._unsettled |= waiting | self.leases.near(directory, nested=nested)
            for key in waiting if nested else ():  # and those in line behind them
                self._unsettled |= self.waiters.near(self.entries[key].claim.directory, nested=True)
        for root in self.roster.changed_roots:
            for key in self._by_session.get(root, ()):
                self.entries[key].event_count += 1
                self._unsettled.add(key)
        self.roster.changed_directories.clear()
        self.roster.changed_roots.clear()

    def _grant(self, board: BoardState, gate: Hold | None, now: Millis) -> None:
        while self._line and self._has_room(board, gate, now):
            arrival, key = heappop(self._line)
            place = self.entries.get(key)
            if place is None or place.arrival != arrival or place.leased:
                continue
            place.in_line = False
            nested = board.settings.nested
            if not self._occupants(place.claim.directory, nested) and not self._ahead_of(place, nested):
                self._vacate(key)
                place.leased, place.claim = True, replace(place.claim, probe=gate is not None)
                self._occupy(key, place)

    def _has_room(self, board: BoardState, gate: Hold | None, now: Millis) -> bool:
        if 0 < board.settings.max_running <= len(self._leased):
            return False
        if gate is None:
            return True
        is_probing = any(self.entries[key].claim.probe for key in self._leased)
        return gate.reason == "provider" and gate.until <= now and not is_probing

    def _occupants(self, directory: str, nested: bool) -> set[str]:
        """Sessions at work there, and those of queues that hold a lease there ("" until such a session is named)."""
        holders = {self.entries[key].claim.session_id for key in self.leases.near(directory, nested=nested)}
        return holders | self.roster.roots_near(directory, nested=nested)

    def _ahead_of(self, place: ClaimEntry, nested: bool) -> list[ClaimEntry]:
        """Earlier waiters above or below it. If they could be overtaken, busy children would starve their parent."""
        near = self.waiters.near(place.claim.directory, nested=True) if nested else ()
        return [self.entries[key] for key in near if self.entries[key].arrival < place.arrival]

    def _in_the_way(self, place: ClaimEntry, nested: bool) -> set[str]:
        waiters = (place, *self._ahead_of(place, nested))
        return {session for waiter in waiters for session in self._occupants(waiter.claim.directory, nested)}

    def _claim_status(self, place: ClaimEntry, board: BoardState, gate: Hold | None, now: Millis) -> ClaimStatus:
        claim, nested = place.claim, board.settings.nested
        if claim.session_id:
            return self._session_status(place, nested)
        if place.leased:
            return Granted(claim.probe)
        if gate:
            hold = gate
        elif occupants := self._in_the_way(place, nested):
            hold = Hold(reason="occupied", count=len(occupants), sessions=tuple(sorted(occupants - {""})))
        else:
            hold = Hold(reason="slots", count=board.settings.max_running)
        return replace(hold, since=hold.since or now).continuing(place.claim_status)

    def _session_status(self, place: ClaimEntry, nested: bool) -> SessionStatus:
        root, sessions = place.claim.session_id, self.roster.sessions
        members = sorted(self.roster.working_by_root.get(root, ()))
        return SessionStatus(
            connection=self._connection,
            event_count=place.event_count,
            busy=bool(members),
            running=root in sessions and sessions[root].running,
            subagents=tuple((member, sessions[member].parent_id) for member in members if member != root),
            needs=self.roster.needs_of(root),
            company=tuple(sorted(self.roster.roots_near(place.claim.directory, nested=nested) - {root})),
        )

    def _occupy(self, key: str, place: ClaimEntry) -> None:
        self.entries[key] = place
        self._unsettled.add(key)
        if not place.leased:
            self.waiters.add(place.claim.directory, key)
            return
        self.leases.add(place.claim.directory, key)
        self._leased.add(key)
        self._by_session.add(place.claim.session_id, key)
        self.roster.changed_directories.add(place.claim.directory)

    def _vacate(self, key: str) -> ClaimEntry | None:
        place = self.entries.pop(key, None)
        self._unsettled.discard(key)
        if place is None:
            return None
        if place.leased:
            self.leases.remove(place.claim.directory, key)
            self._leased.remove(key)
            self._by_session.remove(place.claim.session_id, key)
        else:
            self.waiters.remove(place.claim.directory, key)
        self.roster.changed_directories.add(place.claim.directory)
        return place
