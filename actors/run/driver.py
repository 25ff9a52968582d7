"""Drives the state machine of one round, as a child task of its queue. It is the only writer of that round."""

import logging
import math
from contextlib import suppress
from dataclasses import dataclass, replace

import trio

from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.host.machine import Machine
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run import effects as e
from dsh_queue.actors.rules.run import machine, outcomes
from dsh_queue.actors.rules.run.table import RunContext
from dsh_queue.actors.run.actions import Actions
from dsh_queue.actors.run.watch import Watch
from dsh_queue.actors.runtime.mailbox import Signals
from dsh_queue.actors.runtime.timing import Backoff
from dsh_queue.actors.store import Store

log = logging.getLogger(__name__)

CLOCK_SAVED_EVERY_MS = 60_000
"""So that a crash gives a round with a time limit at most this much extra time."""


@dataclass(frozen=True)
class RunChanged:
    pass


class Run:
    def __init__(
        self, key: str, store: Store, dsh: Dsh, host: Machine, round_: Round, queue: Signals[RunChanged], is_new: bool
    ) -> None:
        self._key, self._store, self._host, self._queue = key, store, host, queue
        is_stopped = not store.ledger.running_todo(round_)
        self.state, self._effects = machine.begin(round_) if is_new else machine.resume(round_, is_stopped=is_stopped)
        self.watch = Watch(self.state, dsh, self._on_change)
        self._actions = Actions(dsh, host, self.watch)
        self._is_stopped = False
        self._result: e.Event | None = None
        """How the current action ended, until the machine has been told."""
        self._wake = trio.lowlevel.ParkingLot()

    def stop(self) -> None:
        self._is_stopped = True
        self._wake.unpark()

    async def main(self) -> None:
        async with trio.open_nursery() as watchers:
            watchers.start_soon(self.watch.follow, name="activity")
            watchers.start_soon(self.watch.explain_needs, name="needs")
            while action := await self._save_and_take_action():
                await self._carry_out(action)
            ended = self.state.round
            log.info("%s: %s ended: %s %s", self._key, ended.todo_id, ended.outcome, ended.error_code)
            watchers.cancel_scope.cancel()

    async def _save_and_take_action(self) -> e.Action | None:
        effects, self._effects = self._effects, []
        for effect in effects:
            if isinstance(effect, e.Action):
                return effect
            await self._save(effect)
        return None

    async def _carry_out(self, action: e.Action) -> None:
        """Feed the machine events until it leaves the state that needed this action, or asks for another action."""

        async def perform() -> None:
            self._result = await self._actions.perform(action)
            self._wake.unpark()

        self._result = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(perform, name=f"run {self.state.round.todo_id}: {type(action).__name__}")
            while True:
                event = await self._next_event()
                context = RunContext(self._store.ledger.running_todo(self.state.round), self._host.new_id)
                self.state, self._effects = machine.step(self.state, event, context)
                self.watch.enter(self.state)
                if event is self._result or any(isinstance(effect, e.Action) for effect in self._effects):
                    break
                await self._save_and_take_action()
            nursery.cancel_scope.cancel()

    async def _next_event(self) -> e.Event:
        while not (event := self._due_event()):
            limit_ms = self._next_clock_mark() - self.watch.worked_ms if self.watch.is_working else math.inf
            with trio.move_on_after(max(limit_ms, 1) / 1000):
                await self._wake.park()
        return event

    def _due_event(self) -> e.Event | None:
        """The most urgent event that the current state takes."""
        round_, watch, due = self.state.round, self.watch, list[e.Event]()
        if round_.outcome == "running":
            if self._is_stopped:
                due.append(e.Stopped())
            if 0 < round_.time_limit_ms <= watch.worked_ms:
                due.append(e.TimeUp())
            if watch.at_work > round_.at_work or watch.worked_ms >= self._next_clock_mark():
                due.append(e.Progressed(watch.at_work, watch.worked_ms))
        return next((event for event in due if machine.TABLE.takes(self.state, type(event))), self._result)

    def _next_clock_mark(self) -> float:
        round_ = self.state.round
        if not round_.time_limit_ms or not machine.TABLE.takes(self.state, e.Progressed):
            return math.inf
        return min(round_.worked_ms + CLOCK_SAVED_EVERY_MS, round_.time_limit_ms)

    async def _save(self, save: e.Save) -> None:
        """Nothing may follow from a round until it is on disk, so this waits for as long as the disk is full."""
        watch, backoff = self.watch, Backoff(first=0.5, longest=30)
        at_work = save.round.at_work or watch.at_work
        save = replace(save, round=replace(save.round, worked_ms=watch.worked_ms, at_work=at_work))
        while True:
            with suppress(Refusal):
                await self._store.write(lambda ledger: outcomes.save_round(ledger, self._key, save, self._host.now()))
                watch.note_unsaved(False)
                return
            watch.note_unsaved(True)
            await backoff.sleep()

    def _on_change(self) -> None:
        self._wake.unpark()
        self._queue.signal(RunChanged())
