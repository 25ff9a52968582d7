"""One queue. Whatever it hears, it ends with the same step: may the next todo start?"""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from dsh_queue.actors.feed import LiveChanged
from dsh_queue.actors.neighbours import Neighbours
from dsh_queue.actors.occupancy import Claimed, Told
from dsh_queue.actors.rules import commands as c
from dsh_queue.actors.rules import endings, starting
from dsh_queue.actors.rules.answers import need_answered_by
from dsh_queue.actors.rules.change import NO_CHANGE, Change
from dsh_queue.actors.rules.deciding import decide
from dsh_queue.actors.rules.floor import Claim, Granted, Presence, Standing
from dsh_queue.actors.rules.ledger import Ledger
from dsh_queue.actors.rules.live import Hold, Live, Need
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.run import Run, RunStirred
from dsh_queue.actors.runtime.actor import Actor
from dsh_queue.actors.runtime.mailbox import Ask
from dsh_queue.actors.runtime.timing import alarm_in
from dsh_queue.actors.webhook import NeedsYou

log = logging.getLogger(__name__)

DISK_RETRY_MS = 5_000
CLOCK_SAVED_EVERY_MS = 60_000


@dataclass(frozen=True)
class Execute(Ask[c.Done]):
    command: c.Command

    @property
    def label(self) -> str:
        return f"{type(self.command).__name__} {getattr(self.command, 'id', '')}".strip()


@dataclass(frozen=True)
class FindNeed(Ask[Need]):
    answer: c.Answer


@dataclass(frozen=True)
class LedgerChanged:
    pass


Message = Execute | FindNeed | Told | LedgerChanged | RunStirred


class Queue(Actor[Message]):
    """Keeps no todos of its own: they are in the ledger, so a restart has nothing to reload and nothing to lose."""

    def __init__(self, key: str, near: Neighbours) -> None:
        super().__init__(f"queue {key}")
        self.key = key
        self._near, self._ledger = near, near.ledger
        self._claim: Claim | None = None
        self._live = Live()
        self._run: Run | None = None
        self._ticket = ""
        self._standing: Standing | None = None
        self._announced: set[str] = set()
        self._disk_retry_at: Millis = 0

    async def recover(self) -> None:
        self._run, self._ticket, self._standing = None, "", None
        await self._near.store.drain()  # the run that died with us may have left a write on its way

    def describe(self) -> str:
        live = self._live
        if live.activity:
            return f"running {live.run_id}: {'needs you' if live.needs else live.activity.kind}"
        return f"{live.next_id} waits: {live.hold.reason}" if live.hold else "idle"

    async def handle(self, message: Message) -> None:
        match message:
            case Execute(command):
                with message.reply.or_fail_with(Refusal):
                    done = await self._near.store.decide(lambda ledger: decide(ledger, self._near.world, command))
                    self._heed_halt()
                    message.reply.give(done)
            case FindNeed(answer):
                with message.reply.or_fail_with(Refusal):
                    needs = self._live.needs if self._live.run_id == answer.id else ()
                    message.reply.give(need_answered_by(answer, needs))
            case Told(ticket, standing) if ticket == self._ticket:
                self._standing = standing
                if self._run and isinstance(standing, Presence):
                    self._run.watch.see(standing)

    async def step(self) -> None:
        key, ledger = self.key, self._ledger
        if self._run and key not in ledger.runs:
            self._run, self._ticket = None, ""
        await self._release_due()
        live = Live() if key in ledger.runs else await self._start_next()
        if key in ledger.runs:
            live = await self._attend(ledger.runs[key])
        if live != self._live:
            self._live = live
            await self._near.feed.mailbox.send(LiveChanged(key, live))
        self.retired = not self._claim and ledger.lane(key).is_settled and self.mailbox.is_idle

    async def _release_due(self) -> None:
        now = self._near.world.now()
        if 0 < starting.next_due(self._ledger, self.key) <= now:
            await self._write(lambda ledger: starting.release_due(ledger, self.key, now))
        if (due := starting.next_due(self._ledger, self.key)) > now:
            self._wake_in(due - now)

    async def _start_next(self) -> Live:
        """Ask for the next todo's directory, and start it if that has been granted."""
        world, todo = self._near.world, starting.next_todo(self._ledger, self.key)
        now = world.now()
        hold = starting.queue_hold(self._ledger, self.key, now)
        if not hold and now < self._disk_retry_at:
            hold = Hold(reason="storage", since=now, until=self._disk_retry_at)
        if todo is None or hold:
            await self._state_claim(None)
            if todo and hold and hold.until:
                self._wake_in(hold.until - now)
            return Live(next_id=todo.id, hold=hold.continuing(self._live.hold)) if todo and hold else Live()
        if not (self._claim and self._claim.directory == todo.workspace):
            self._ticket = ""
        await self._state_claim(Claim(self._ticket or world.new_id(), todo.workspace))
        if isinstance(self._standing, Hold):
            return Live(next_id=todo.id, hold=self._standing)
        if isinstance(granted := self._standing, Granted):
            await self._write(
                lambda ledger: starting.start(ledger, world, self.key, todo.workspace, probe=granted.probe)
            )
            if self.key in self._ledger.runs:
                self._launch(is_new=True)
            else:  # the grant came too late to be used: give it back, and think again
                await self._state_claim(None)
                self.mailbox.signal(LedgerChanged())
        return Live()

    def _launch(self, *, is_new: bool) -> Run:
        round_ = self._ledger.runs[self.key]
        log.info("%s: %s %s, round %d", self.key, round_.todo_id, "started" if is_new else "picked up", round_.number)
        self._run = Run(self.key, round_, self._near, self.mailbox, is_new=is_new)
        self._announced.clear()
        self.children.start_soon(self._run.main, name=f"run {round_.todo_id}")
        return self._run

    async def _attend(self, round_: Round) -> Live:
        """Keep the run's lease, its progress and its time limit."""
        watch = (self._run or self._launch(is_new=False)).watch
        self._heed_halt()
        ticket = self._ticket or self._near.world.new_id()
        await self._state_claim(Claim(ticket, round_.workspace, round_.session_id, round_.probe))
        unsaved_ms = watch.worked_ms - round_.worked_ms if round_.time_limit_ms else 0
        if watch.at_work > round_.at_work or unsaved_ms >= CLOCK_SAVED_EVERY_MS:
            await self._write(self._note_progress)
        if round_.time_limit_ms and round_.outcome == "running":
            if (left := round_.time_limit_ms - watch.worked_ms) <= 0:
                await self._write(self._halt_for_time)
                self._heed_halt()
            elif watch.is_working:
                self._wake_in(left)
        for need in watch.needs:
            if need.need_id not in self._announced:
                self._announced.add(need.need_id)
                await self._near.webhook.mailbox.send(NeedsYou(round_.todo_id, need))
        return watch.live()

    def _note_progress(self, ledger: Ledger) -> Change:
        if not self._run or self.key not in ledger.runs:
            return NO_CHANGE
        watch, now = self._run.watch, self._near.world.now()
        return endings.note_progress(ledger, self.key, now, at_work=watch.at_work, worked_ms=watch.worked_ms)

    def _halt_for_time(self, ledger: Ledger) -> Change:
        round_ = ledger.runs.get(self.key)
        if not round_ or round_.outcome != "running":
            return NO_CHANGE
        return endings.halt(ledger, ledger.todos[round_.todo_id], "time-limit", self._near.world.now())

    def _heed_halt(self) -> None:
        round_ = self._ledger.runs.get(self.key)
        if self._run and round_ and round_.outcome != "running":
            self._run.halt()

    async def _state_claim(self, claim: Claim | None) -> None:
        ticket = claim.ticket if claim else ""
        if ticket != self._ticket:
            self._ticket, self._standing = ticket, None
        if claim != self._claim:
            await self._near.occupancy.mailbox.send(Claimed(self.key, claim, self.mailbox))
            self._claim = claim

    async def _write(self, rule: Callable[[Ledger], Change]) -> None:
        """A write of the queue's own. If the disk refuses it, a later step finds the need for it again."""
        try:
            await self._near.store.write(rule)
        except Refusal:
            self._disk_retry_at = self._near.world.now() + DISK_RETRY_MS
            self._wake_in(DISK_RETRY_MS)

    def _wake_in(self, milliseconds: float) -> None:
        self.alarm = min(self.alarm, alarm_in(milliseconds))
