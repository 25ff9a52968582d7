"""Looking on at a run: what it is doing, what it needs of the user, and how long it has worked. It decides nothing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import trio

from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.dsh.follower import Follower
from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.rules.live import Activity, Live, Need
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.rules.run.transcript import Transcript
from dsh_queue.actors.rules.scheduling.leases import SessionStatus
from dsh_queue.actors.runtime.timing import Latest

Phase = Literal["starting", "waiting", "prompted", "checking", "stopping"]


class Watch:
    def __init__(self, round_: Round, dsh: Dsh, phase: Phase, on_change: Callable[[], None]) -> None:
        self.session_status = Latest(SessionStatus())
        self.at_work = round_.at_work
        self._round, self._dsh, self._on_change = round_, dsh, on_change
        self._phase = phase
        self._is_unsaved = False
        self._follower: Follower | None = None
        self._doing = Activity(kind="thinking")
        self._commands: dict[str, str] = {}
        """What each approval is about, by need id."""
        self._worked_seconds = round_.worked_ms / 1000
        self._working_since: float | None = None

    def enter(self, phase: Phase) -> None:
        self._phase = phase
        self._changed()

    def note_unsaved(self, is_unsaved: bool) -> None:
        if is_unsaved != self._is_unsaved:
            self._is_unsaved = is_unsaved
            self._changed()

    def see(self, session_status: SessionStatus) -> None:
        self.session_status.set(session_status)
        self._changed()

    @property
    def is_working(self) -> bool:
        session_status = self.session_status.value
        return self._phase == "checking" or (
            self._phase == "prompted" and session_status.busy and not session_status.needs
        )

    @property
    def worked_ms(self) -> int:
        running = trio.current_time() - self._working_since if self._working_since is not None else 0
        return round((self._worked_seconds + running) * 1000)

    @property
    def needs(self) -> tuple[Need, ...]:
        """An approval is shown only once we can say what it would allow."""
        known = (need for need in self.session_status.value.needs if need.need_id in self._commands)
        return tuple(replace(need, command=self._commands[need.need_id]) for need in known)

    def live(self) -> Live:
        company = self.session_status.value.company
        return Live(run_id=self._round.todo_id, activity=self._activity(), needs=self.needs, company=company)

    async def follow(self, session_id: Callable[[], str]) -> None:
        """Only once the session runs, since following would wake one that is stored."""
        while True:
            session_status = await self.session_status.until(
                lambda session_status: session_status.running and self._phase == "prompted"
            )
            with suppress(Unreachable):
                await self._follow_on(session_status.connection, session_id())
            await trio.sleep(1)

    async def transcript(self, session_id: str, request_id: str) -> Transcript | None:
        """What was heard as it happened or, failing that, what DSH has on record. None if it has no such session."""
        heard = await self._follower.finished(request_id) if self._follower else None
        return heard or await self._dsh.history.transcript(session_id, request_id)

    async def _follow_on(self, connection: int, session_id: str) -> None:
        self._follower = Follower(self._round.started_at, self._hear)
        try:
            async with self._dsh.following(session_id, self._follower):
                await self.session_status.until(lambda session_status: session_status.connection != connection)
        finally:
            self._follower = None

    async def explain_needs(self) -> None:
        while True:
            session_status = await self.session_status.until(self._unexplained)
            need = self._unexplained(session_status)[0]
            parent, command = dict(session_status.subagents).get(need.session_id, ""), ""
            try:
                if need.kind == "approval":
                    with suppress(Refused):  # its reason is still worth showing
                        command = await self._dsh.history.command(need.session_id, parent, need.call_id)
            except Unreachable:
                await trio.sleep(1)
                continue
            self._commands[need.need_id] = command
            self._changed()

    def _unexplained(self, session_status: SessionStatus) -> list[Need]:
        return [need for need in session_status.needs if need.need_id not in self._commands]

    def _activity(self) -> Activity:
        session_status = self.session_status.value
        if self._is_unsaved:
            return Activity(kind="storage")
        if self._phase == "checking":
            return Activity(kind="checking", detail=self._round.check[:160])
        if self._phase != "prompted":
            return Activity(kind=self._phase)
        if not session_status.connection:
            return Activity(kind="offline")
        return Activity(kind="background") if session_status.busy and not session_status.running else self._doing

    def _hear(self, activity: Activity) -> None:
        if activity != self._doing:
            self._doing, self.at_work = activity, self.at_work or activity.kind == "tool"
            self._changed()

    def _changed(self) -> None:
        self._worked_seconds = self.worked_ms / 1000
        self._working_since = trio.current_time() if self.is_working else None
        self._on_change()
