"""Carries out the actions that a run's state machine asks for. Each ends in an event, and decides nothing."""

import logging

import trio

from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.host.machine import Machine
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run import effects as e
from dsh_queue.actors.rules.scheduling.leases import Stamp
from dsh_queue.actors.run.watch import Watch
from dsh_queue.actors.runtime.timing import Backoff

log = logging.getLogger(__name__)

STALL_SECONDS = 5
"""How long to wait for an idle session to resume when its log shows unfinished work."""


class Actions:
    def __init__(self, dsh: Dsh, host: Machine, watch: Watch) -> None:
        self._dsh, self._host, self._watch, self._status = dsh, host, watch, watch.status

    async def perform(self, action: e.Action) -> e.Event:
        match action:
            case e.WaitForDirectory():
                return e.DirectoryFree(await self._until_directory_is_free())
            case e.Send(round_, stamp):
                return await self._send(round_, stamp)
            case e.RunCheck(round_):
                return e.Checked(await self._host.run_check(round_))
            case e.Finalise(round_):
                return e.Finalised(round_)
        return await self._until_dsh_answers(action)

    async def _until_dsh_answers(self, action: e.Action) -> e.Event:
        """For the actions that do no harm when they are repeated."""
        backoff = Backoff(first=0.2, longest=10)
        while True:
            connection = (await self._status.until(lambda status: status.connection)).connection
            try:
                return await self._ask_dsh(action)
            except Unreachable:
                await backoff.sleep()
            except Refused as refusal:
                if not await self._is_shutting_down(connection):
                    return e.DshRefused(str(refusal))

    async def _ask_dsh(self, action: e.Action) -> e.Event:
        match action:
            case e.Prepare(round_):
                return await self._prepare(round_)
            case e.ReadLog():
                return await self._read_log(action)
            case e.CancelAndReadLog():
                return await self._cancel_and_read_log(action)
            case e.ConfirmStop(round_, stamp, may_wake):
                await self._dsh.withdraw(round_.session_id, round_.prompts[-1])
                woke = await self._changes_within(STALL_SECONDS if may_wake else 0, stamp)
                return e.Woke() if woke else e.StayedIdle()
            case e.Collect(round_, transcript, withdraw_prompt):
                if withdraw_prompt:
                    await self._dsh.withdraw(round_.session_id, round_.prompts[-1])
                return e.Collected(await self._dsh.history.diff(round_.session_id, transcript.changes))
        raise NotImplementedError(action)

    async def _prepare(self, round_: Round) -> e.Event:
        dsh, connection = self._dsh, (await self._until_directory_is_free()).connection
        if not self._host.is_directory(round_.workspace):  # DSH would create it without a word
            return e.CannotStart("no-directory", f"The directory {round_.workspace} no longer exists.")
        if len(round_.prompts) == 1:
            if round_.new_session:
                await dsh.open_session(round_.session_id, round_.workspace, round_.agent_preset)
            elif not await dsh.can_continue(round_.session_id, round_.workspace):
                return e.SessionUnusable()
            await dsh.name_session(round_.session_id, round_.title)
            if round_.permission:
                await dsh.set_permission(round_.session_id, round_.permission)
        return e.Prepared(round_, connection)

    async def _send(self, round_: Round, stamp: Stamp) -> e.Event:
        prompt = round_.prompts[-1]
        try:
            await self._dsh.prompt(round_.session_id, prompt)
        except Unreachable:
            return e.Sent(stamp, in_doubt=True)
        except Refused as refusal:
            return e.NotSent() if await self._is_shutting_down(stamp.connection) else e.DshRefused(str(refusal))
        log.info("%s prompted (%s) in %s", round_.todo_id, prompt.kind, round_.session_id)
        return e.Sent(stamp)

    async def _read_log(self, read: e.ReadLog) -> e.Event:
        """The session and its subagents must be idle before, during and after the reading."""
        round_, earlier = read.round, read.expects_change_from
        await trio.sleep(read.delay_seconds)
        stalled = earlier is not None and not await self._changes_within(STALL_SECONDS, earlier)
        while True:
            stamp = (await self._status.until(lambda status: status.is_idle)).stamp
            transcript = await self._watch.transcript(round_.session_id, round_.prompts[-1].request_id)
            if self._status.value.stamp == stamp:
                return e.LogRead(transcript, stamp, stalled=stalled and stamp == earlier)

    async def _cancel_and_read_log(self, cancel: e.CancelAndReadLog) -> e.Event:
        """One cancel may not be enough, since an interrupted subagent wakes its parent."""
        round_ = cancel.round
        await trio.sleep(cancel.delay_seconds)
        while (status := await self._status.until(lambda status: status.connection)).busy:
            await self._dsh.cancel(round_.session_id, status.subagents)
            await self._changes_within(1, status.stamp)
        transcript = await self._dsh.history.transcript(round_.session_id, round_.prompts[-1].request_id)
        return e.LogRead(transcript, status.stamp)

    async def _until_directory_is_free(self) -> Stamp:
        return (await self._status.until(lambda status: status.is_idle and not status.company)).stamp

    async def _changes_within(self, seconds: float, stamp: Stamp) -> bool:
        with trio.move_on_after(seconds):
            await self._status.until(lambda status: status.stamp != stamp)
        return self._status.value.stamp != stamp

    async def _is_shutting_down(self, connection: int) -> bool:
        """A DSH that is shutting down refuses every request, and then drops the connection."""
        with trio.move_on_after(1):
            await self._status.until(lambda status: status.connection != connection)
        return self._status.value.connection != connection
