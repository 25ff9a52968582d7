"""Describing one of DSH's sessions, such as the chat that a queue is waiting for. It runs in the asker's own task."""

from contextlib import suppress
from typing import Literal

import trio

from dsh_queue.actors import occupancy
from dsh_queue.actors.dsh.client import Dsh
from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.rules.record import record
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.runtime.mailbox import Mailbox, ask

TITLE_SECONDS = 3


@record
class SessionView:
    id: str
    title: str
    """Empty if it has none yet, or DSH does not say in time."""
    directory: str
    asks: Literal["approval", "question"] | None
    """What it, or a subagent of it, is waiting for the user to answer."""


async def describe_session(dsh: Dsh, to_occupancy: Mailbox[occupancy.Message], session_id: str) -> SessionView:
    session = (await ask(to_occupancy, occupancy.FindSessions(frozenset([session_id])))).get(session_id)
    if session is None:
        raise Refusal("not-found", "DSH lists no such session")
    state = None
    with suppress(Unreachable, Refused), trio.move_on_after(TITLE_SECONDS):
        state = await dsh.history.projections(session_id)
    needs = await ask(to_occupancy, occupancy.FindNeeds(session_id))
    return SessionView(
        id=session_id,
        title=(state and state.values.title) or "",
        directory=session.directory,
        asks=needs[0].kind if needs else None,
    )
