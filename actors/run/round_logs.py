"""Reading and watching a round's log. It runs in the reader's own task, so it costs nothing while nobody watches."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

import trio

from dsh_queue.actors import occupancy
from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.dsh.session_log.pages import LogRange, locate, read_page
from dsh_queue.actors.dsh.session_log.tail import Tail
from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.rules.log_entries import LogPage
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.rounds import Round
from dsh_queue.actors.runtime.mailbox import Mailbox, ask
from dsh_queue.actors.store import Store

UPDATE_SECONDS = 0.1
"""What the model writes within this time goes to a watcher as one update."""
LOOK_SECONDS = 0.5
"""How often a watcher's task checks for what DSH does not announce: the session starting, and the round ending."""
HEARTBEAT_SECONDS = 15


class RoundLogs:
    def __init__(self, store: Store, dsh: Dsh, to_occupancy: Mailbox[occupancy.Message]) -> None:
        self._store, self._dsh, self._occupancy = store, dsh, to_occupancy

    async def find_round(self, todo_id: str, number: int) -> Round:
        ledger = self._store.ledger
        running = ledger.runs.get(ledger.find(todo_id).queue_key)
        if running and (running.todo_id, running.number) == (todo_id, number):
            return running
        for round_ in await self._store.read(lambda database: database.rounds(todo_id)):
            if round_.number == number:
                return round_
        raise Refusal("not-found", f"this todo has no round {number}")

    async def read(self, todo_id: str, number: int, wanted: LogRange) -> LogPage:
        round_ = await self.find_round(todo_id, number)
        try:
            if log := await locate(self._dsh, round_.session_id, wanted.subagent):
                return await read_page(self._dsh, log, round_, wanted)
        except Unreachable as error:
            raise Refusal("offline", f"DSH keeps the log, and cannot be reached: {error}") from None
        except Refused as error:
            raise Refusal("not-found", f"DSH would not give this log: {error}") from None
        if wanted.subagent or (round_.ended_at and round_.sent_at):
            raise Refusal("not-found", "DSH no longer has this session, so its log is gone")
        return LogPage(running=not round_.ended_at)

    async def watch(
        self, todo_id: str, number: int, wanted: LogRange, send: Callable[[LogPage], Awaitable[None]]
    ) -> None:
        """Send a page, and then each change, until the round has ended. Raises `Refusal`."""
        tail = Tail()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_listening, tail, todo_id, number, wanted.subagent, name="live log")
            await self._send_changes(tail, todo_id, number, wanted, send)
            nursery.cancel_scope.cancel()

    async def _send_changes(
        self, tail: Tail, todo_id: str, number: int, wanted: LogRange, send: Callable[[LogPage], Awaitable[None]]
    ) -> None:
        read_at, draft, heartbeat_at = None, None, 0.0
        while True:
            changes, page = tail.changes.value, LogPage(running=True)
            progress = tail.last_seq, (await self.find_round(todo_id, number)).ended_at
            if progress != read_at:
                read_at, page = progress, await self.read(todo_id, number, wanted)
            if not page.running:
                return await send(page)
            if page.entries:
                wanted = replace(wanted, after=page.entries[-1].seq)
            if page.entries or tail.draft != draft or trio.current_time() >= heartbeat_at:
                draft, heartbeat_at = tail.draft, trio.current_time() + HEARTBEAT_SECONDS
                await send(replace(page, draft=draft))
            await trio.sleep(UPDATE_SECONDS)
            with trio.move_on_after(LOOK_SECONDS):
                await tail.changes.until(changes.__ne__)

    async def _keep_listening(self, tail: Tail, todo_id: str, number: int, subagent: str) -> None:
        while not (round_ := await self.find_round(todo_id, number)).ended_at:
            try:
                if log := await locate(self._dsh, round_.session_id, subagent):
                    tail.last_seq = log.last_seq
                    # Listening to a stored session would wake it. That is not so of a subagent.
                    if subagent or await self._is_running(round_.session_id):
                        await tail.listen(self._dsh.transport, log.address)
            except* (Unreachable, Refused):
                pass  # DSH may be restarting, and the run goes on when it is back
            await trio.sleep(LOOK_SECONDS)

    async def _is_running(self, session_id: str) -> bool:
        sessions = await ask(self._occupancy, occupancy.FindSessions(frozenset([session_id])))
        return any(session.running for session in sessions.values())
