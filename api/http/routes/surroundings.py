"""What todos may have to wait for outside the board: the user's own chats, and the computer's sleep."""

from dsh_queue.actors.rules.commands import Done
from dsh_queue.actors.rules.record import record
from dsh_queue.actors.run.occupants import SessionView
from dsh_queue.api.http.context import AwakeState, context, system
from dsh_queue.api.http.routing import route


@record
class SessionReply(Done):
    session: SessionView


@record
class AwakeReply(Done):
    awake: AwakeState


@route("GET", "/v1/sessions/{id}", "getSession")
async def session(id: str) -> SessionReply:
    """A session of DSH's, such as one that a hold names."""
    return SessionReply(session=await system().session(id))


@route("GET", "/v1/awake", "getAwake")
async def awake() -> AwakeReply:
    """Whether the computer is being kept awake."""
    look = context().awake
    return AwakeReply(awake=await look() if look else "impossible")
