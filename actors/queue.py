"""One queue. Whatever it hears, it ends with the same step: may the next todo start?"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from dsh_queue.actors.claimant import Claimant
from dsh_queue.actors.feed import LiveChanged
from dsh_queue.actors.neighbours import Neighbours
from dsh_queue.actors.occupancy import ClaimUpdated
from dsh_queue.actors.rules import commands as c
from dsh_queue.actors.rules.handlers.answers import need_answered_by
from dsh_queue.actors.rules.handlers.dispatch import decide
from dsh_queue.actors.rules.live import Hold, Live, Need
from dsh_queue.actors.rules.model.change import Change
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run import outcomes
from dsh_queue.actors.rules.scheduling import starting
from dsh_queue.actors.rules.scheduling.leases import Granted, SessionStatus
from dsh_queue.actors.run.driver import Run, RunChanged
from dsh_queue.actors.runtime.actor import Actor
from dsh_queue.actors.runtime.mailbox import Ask
from dsh_queue.actors.runtime.timing import alarm_in
from dsh_queue.actors.webhook import NeedsYou

log = logging.getLogger(__name__)

DISK_RETRY_MS = 5_000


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


Message = Execute | FindNeed | ClaimUpdated | LedgerChanged | RunChanged


class Queue(Actor[Message]):
    """Keeps no todos of its own: they are in the ledger, so a restart has nothing to reload and nothing to lose."""

    def __init__(self, key: str, near: Neighbours) -> None:
        super().__init__(f"queue {key}")
        self.key = key
        self.live = Live()
        self._near, self._ledger, self._context = near, near.ledger, near.context
        self._claimant = Claimant(key, near, self.mailbox)
        self._run: Run | None = None
        self._announced: set[str] = set()
        self._disk_retry_at: Millis = 0

    def describe(self) -> str:
        live = self.live
        if live.activity:
            return f"running {live.run_id}: {'needs you' if live.needs else live.activity.kind}"
        waiting = starting.next_todo(self._ledger, self.key)
        return f"{waiting.id} waits: {live.hold.reason}" if waiting and live.hold else "idle"

    async def recover(self) -> None:
        self._drop_run()
        await self._near.store.drain()  # the run that died with us may have left a write on its way

    async def handle(self, message: Message) -> None:
        match message:
            case Execute(command):
                with message.reply.or_fail_with(Refusal):
                    done = await self._near.store.decide(lambda ledger: decide(ledger, self._context, command))
                    self._heed_halt()
                    message.reply.give(done)
            case FindNeed(answer):
                with message.reply.or_fail_with(Refusal):
                    needs = self.live.needs if self.live.run_id == answer.id else ()
                    message.reply.give(need_answered_by(answer, needs))
            case ClaimUpdated():
                self._claimant.hear(message)
                if self._run and isinstance(self._claimant.claim_status, SessionStatus):
                    self._run.watch.see(self._claimant.claim_status)

    async def step(self) -> None:
        await self._release_due()
        live = Live() if self.key in self._ledger.runs else await self._start_next()
        if round_ := self._ledger.runs.get(self.key):
            live = await self._attend(round_)
        if live.hold:
            live = replace(live, held=starting.held_by(self._ledger, self.key, live.hold))
        if live != self.live:
            self.live = live
            await self._near.feed.mailbox.send(LiveChanged(self.key, live))
        self.retired = not self._claimant.claim and self._ledger.index(self.key).is_settled and self.mailbox.is_idle

    async def _release_due(self) -> None:
        now = self._context.now()
        if 0 < starting.next_due(self._ledger, self.key) <= now:
            await self._write(lambda ledger: starting.release_due(ledger, self.key, now))
        if (due := starting.next_due(self._ledger, self.key)) > now:
            self._wake_in(due - now)

    async def _start_next(self) -> Live:
        """Ask for the next todo's directory, and start it if that has been granted."""
        if self._run:
            self._drop_run()
        todo, now = starting.next_todo(self._ledger, self.key), self._context.now()
        if todo is None:
            await self._claimant.withdraw()
            return Live()
        if hold := starting.queue_hold(self._ledger, self.key, now) or self._disk_hold(now):
            await self._claimant.withdraw()
            if hold.until:
                self._wake_in(hold.until - now)
            return Live(hold=hold.continuing(self.live.hold))
        await self._claimant.want(todo.workspace)
        match self._claimant.claim_status:
            case Hold() as hold:
                return Live(hold=hold)
            case Granted(probe):
                await self._write(lambda ledger: starting.start(ledger, self._context, self.key, todo.workspace, probe))
                if self.key in self._ledger.runs:
                    self._launch(is_new=True)
                else:  # the grant came too late to be used: give it back, and think again
                    await self._claimant.withdraw()
                    self.mailbox.signal(LedgerChanged())
        return Live()

    async def _attend(self, round_: Round) -> Live:
        """Keep the run's lease, its progress and its time limit."""
        watch = (self._run or self._launch(is_new=False)).watch
        self._heed_halt()
        await self._claimant.want(round_.workspace, round_.session_id, probe=round_.probe)
        if outcomes.has_progressed(round_, watch.at_work, watch.worked_ms):
            await self._write(
                lambda ledger: outcomes.note_progress(
                    ledger, self.key, watch.at_work, watch.worked_ms, self._context.now()
                )
            )
            self._heed_halt()
        if watch.is_working and round_.time_limit_ms and round_.outcome == "running":
            self._wake_in(max(round_.time_limit_ms - watch.worked_ms, self._disk_retry_at - self._context.now()))
        for need in watch.needs:
            if need.need_id not in self._announced:
                self._announced.add(need.need_id)
                await self._near.webhook.mailbox.send(NeedsYou(round_.todo_id, need))
        if round_.outcome != "running" and starting.next_todo(self._ledger, self.key):
            return replace(watch.live(), hold=starting.behind_halted(round_, watch.session_status.value))
        return watch.live()

    def _launch(self, *, is_new: bool) -> Run:
        round_ = self._ledger.runs[self.key]
        log.info("%s: %s %s, round %d", self.key, round_.todo_id, "started" if is_new else "picked up", round_.number)
        self._run = Run(self.key, round_, self._near, self.mailbox, is_new=is_new)
        self._announced.clear()
        self.children.start_soon(self._run.main, name=f"run {round_.todo_id}")
        return self._run

    def _heed_halt(self) -> None:
        round_ = self._ledger.runs.get(self.key)
        if self._run and round_ and round_.outcome != "running":
            self._run.halt()

    def _drop_run(self) -> None:
        self._run = None
        self._claimant.start_over()

    async def _write(self, rule: Callable[[Ledger], Change]) -> None:
        """A write of the queue's own. If the disk refuses it, a later step finds the need for it again."""
        try:
            await self._near.store.write(rule)
        except Refusal:
            self._disk_retry_at = self._context.now() + DISK_RETRY_MS
            self._wake_in(DISK_RETRY_MS)

    def _disk_hold(self, now: Millis) -> Hold | None:
        return Hold(reason="storage", since=now, until=self._disk_retry_at) if now < self._disk_retry_at else None

    def _wake_in(self, milliseconds: float) -> None:
        self.alarm = min(self.alarm, alarm_in(milliseconds))
