"""One round of one todo, as a child task of its queue.

A run is a single loop: wait until the session is quiet, read its log, and do what `judge` says. Events only tell it
when to look. A prompt is saved before it is sent, and sent only when it is known to be absent, so the same loop picks
up a round that a crash left at any point.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

import trio

from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.neighbours import Neighbours
from dsh_queue.actors.rules.model.change import DiffPart
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run import outcomes
from dsh_queue.actors.rules.run import transcript as reading
from dsh_queue.actors.rules.run.transcript import Next, Transcript
from dsh_queue.actors.rules.scheduling import starting
from dsh_queue.actors.rules.scheduling.leases import SessionStatus
from dsh_queue.actors.run.watch import Watch
from dsh_queue.actors.runtime.mailbox import Signals
from dsh_queue.actors.runtime.timing import Backoff

log = logging.getLogger(__name__)

SETTLE_SECONDS = 2
"""How long a prompt whose answer was lost is given to show up in the log. DSH's own check for repeats has a hole."""
STALL_SECONDS = 5
"""How long a quiet session whose log promises more is given to wake."""


@dataclass(frozen=True)
class RunChanged:
    pass


class Delivery(Enum):
    """What the run knows of its latest prompt."""

    UNSENT = auto()
    """DSH does not have it, so there is no need to look for it."""
    IN_DOUBT = auto()
    """It may still be on its way, so a log that lacks it proves nothing yet."""
    SETTLED = auto()
    """It is in the log, or never will be."""


class Run:
    def __init__(self, key: str, round_: Round, near: Neighbours, queue: Signals[RunChanged], *, is_new: bool) -> None:
        self.round = round_
        """As last saved."""
        self.watch = Watch(round_, near.dsh, "starting" if is_new else "prompted", lambda: queue.signal(RunChanged()))
        self._key, self._near, self._dsh = key, near, near.dsh
        self._session_status = self.watch.session_status
        self._delivery = Delivery.UNSENT if is_new else Delivery.IN_DOUBT
        self._last_look: tuple[int, int] | None = None
        """The presence's stamp when something was last expected of the session. Until it moves, reading is no use."""
        self._diff: DiffPart | None = None
        """Fetched, and waiting to be saved with the round."""
        self._being_checked: Round | None = None
        """The round's result while its check runs, for a stop to keep."""
        self._working = trio.CancelScope()

    def halt(self) -> None:
        self._working.cancel()

    async def main(self) -> None:
        async with trio.open_nursery() as onlookers:
            onlookers.start_soon(self.watch.follow, lambda: self.round.session_id, name="activity")
            onlookers.start_soon(self.watch.explain_needs, name="needs")
            with self._working:
                ended = await self._work()
            if self._working.cancelled_caught:
                ended = await self._wind_down()
            await self._save(ended)
            log.info("%s: %s ended: %s %s", self._key, ended.todo_id, ended.outcome, ended.error_code)
            onlookers.cancel_scope.cancel()

    async def _work(self) -> Round:
        backoff = Backoff(first=0.2, longest=10)
        while True:
            connection = (await self._session_status.until(lambda session_status: session_status.connection)).connection
            try:
                round_ = await self._advance()
            except Unreachable:
                await backoff.sleep()
                continue
            except Refused as refusal:
                if await self._is_lost_soon(connection):
                    continue  # a DSH that is shutting down refuses everything
                code = "dispatch-refused" if self._delivery is Delivery.UNSENT else "outcome-unknown"
                return reading.failed(self.round, code, f"DSH refused: {refusal}")
            backoff.reset()
            if round_.outcome != "running":
                return round_
            if round_ != self.round:
                await self._save(round_)
                self._delivery = Delivery.UNSENT

    async def _advance(self) -> Round:
        """Take the round one step. If the result differs, it has ended or has a new prompt."""
        if self._delivery is Delivery.UNSENT:
            return await self._deliver()
        transcript, stalled = await self._read_when_quiet()
        if transcript is None and (self.watch.at_work or self.round.at_work):
            return reading.failed(self.round, "session-lost", "Its session is no longer in DSH: outcome unknown.")
        if transcript is None and len(self.round.prompts) > 1:
            return self._in_new_session()
        # DSH saves a session only just before its first request to the model, so one that is missing never ran.
        transcript = transcript or Transcript()
        match reading.judge(transcript, stalled=stalled):
            case Next.WAIT:
                self._last_look = self._session_status.value.stamp
            case Next.DELIVER if self._delivery is Delivery.IN_DOUBT:
                await self._settle()
            case Next.DELIVER:
                self._delivery = Delivery.UNSENT
            case Next.RESUME:
                await self._dsh.withdraw(self.round.session_id, self.round.prompts[-1])
                return reading.after_interruption(
                    await self._absorb(transcript), transcript, self._near.context.new_id()
                )
            case Next.CONCLUDE:
                assert transcript.end
                return await self._check(reading.after_turn(await self._absorb(transcript), transcript.end))
        return self.round

    async def _deliver(self) -> Round:
        round_, dsh = self.round, self._dsh
        await self._until_alone()
        if not self._near.context.is_directory(round_.workspace):  # DSH would quietly create it
            return reading.failed(round_, "no-directory", f"The directory {round_.workspace} no longer exists.")
        if len(round_.prompts) == 1:
            if round_.new_session:
                await dsh.open_session(round_.session_id, round_.workspace, round_.agent_preset)
            elif not await dsh.can_continue(round_.session_id, round_.workspace):
                return self._in_new_session()
            await dsh.name_session(round_.session_id, round_.title)
            if round_.permission:
                await dsh.set_permission(round_.session_id, round_.permission)
        self._last_look = (await self._until_alone()).stamp
        self._delivery = Delivery.IN_DOUBT
        self.watch.enter("prompted")
        try:
            await dsh.prompt(round_.session_id, round_.prompts[-1])
        except Refused:
            self._delivery = Delivery.UNSENT
            raise
        self._delivery = Delivery.SETTLED
        log.info("%s: %s prompted (%s) in %s", self._key, round_.todo_id, round_.prompts[-1].kind, round_.session_id)
        return round_

    async def _check(self, round_: Round) -> Round:
        if round_.outcome != "completed" or not round_.check:
            return round_
        self._being_checked = round_
        await self._until_alone()
        self.watch.enter("checking")
        result = await self._near.machine.run_check(round_.check, round_.workspace, round_.check_limit_ms)
        self._being_checked = None
        return reading.after_check(round_, result, self._near.context.new_id())

    async def _wind_down(self) -> Round:
        """Cancel until the whole family is quiet, since an interrupted subagent wakes its parent."""
        self.watch.enter("stopping")
        if self._being_checked:  # our turns are over, so any that runs in the session now is the user's
            return self._being_checked
        halted, prompt = replace(self.round, outcome="stopped"), self.round.prompts[-1]
        while self._delivery is not Delivery.UNSENT:
            session_status = await self._session_status.until(lambda session_status: session_status.connection)
            try:
                if session_status.busy:
                    await self._dsh.cancel(halted.session_id, session_status.subagents)
                    await self._stirs_within(1, session_status.stamp)
                    continue
                transcript = await self._dsh.history.transcript(halted.session_id, prompt.request_id) or Transcript()
                if transcript.prompt == "absent" and self._delivery is Delivery.IN_DOUBT:
                    await self._settle()
                    continue
                await self._dsh.withdraw(halted.session_id, prompt)
                may_wake = reading.judge(transcript, stalled=False) is Next.WAIT
                if not await self._stirs_within(STALL_SECONDS if may_wake else 0, session_status.stamp):
                    return replace(await self._absorb(transcript), outcome="stopped")
            except Unreachable:
                await trio.sleep(1)
            except Refused:
                break
        return halted

    async def _read_when_quiet(self) -> tuple[Transcript | None, bool]:
        """The log at a moment when the family was quiet before, during and after the reading."""
        last_look, self._last_look = self._last_look, None
        stalled = last_look is not None and not await self._stirs_within(STALL_SECONDS, last_look)
        while True:
            stamp = (await self._session_status.until(lambda session_status: session_status.is_quiet)).stamp
            transcript = await self.watch.transcript(self.round.session_id, self.round.prompts[-1].request_id)
            if self._session_status.value.stamp == stamp:
                return transcript, stalled and stamp == last_look

    async def _absorb(self, transcript: Transcript) -> Round:
        round_ = self.round
        diff = await self._dsh.history.diff(round_.session_id, transcript.changes)
        if transcript.changes:
            self._diff = DiffPart(round_.todo_id, round_.number, len(round_.prompts), diff)
        return reading.absorb(round_, transcript, diff)

    async def _save(self, round_: Round) -> None:
        """Nothing may follow from a round until it is on disk, so a full disk is waited out."""
        near, backoff = self._near, Backoff(first=0.5, longest=30)
        timed, diff = replace(round_, worked_ms=self.watch.worked_ms), self._diff
        while True:
            with suppress(Refusal):
                await near.store.write(
                    lambda ledger: outcomes.record(ledger, self._key, timed, diff, near.context.now())
                )
                self.round, self._diff = round_, None
                self.watch.note_unsaved(False)
                return
            self.watch.note_unsaved(True)
            await backoff.sleep()

    def _in_new_session(self) -> Round:
        return starting.in_new_session(self._near.ledger, self._near.context, self.round)

    async def _until_alone(self) -> SessionStatus:
        if self._session_status.value.busy or self._session_status.value.company:
            self.watch.enter("waiting")
        return await self._session_status.until(
            lambda session_status: session_status.is_quiet and not session_status.company
        )

    async def _settle(self) -> None:
        await trio.sleep(SETTLE_SECONDS)
        self._delivery = Delivery.SETTLED

    async def _stirs_within(self, seconds: float, stamp: tuple[int, int]) -> bool:
        with trio.move_on_after(seconds):
            await self._session_status.until(lambda session_status: session_status.stamp != stamp)
        return self._session_status.value.stamp != stamp

    async def _is_lost_soon(self, connection: int) -> bool:
        with trio.move_on_after(1):
            await self._session_status.until(lambda session_status: session_status.connection != connection)
        return self._session_status.value.connection != connection
