"""Writing to the board: the original plugin's `POST api`, and `POST v1/<action>`, both from the one table."""

from quart import Blueprint, Response, request
from werkzeug.exceptions import MethodNotAllowed, NotFound

from dsh_queue.actors.rules.handlers.actions import ACTIONS, parse_command
from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.http.bodies import json_object
from dsh_queue.api.http.context import system
from dsh_queue.api.http.errors import refused

blueprint = Blueprint("commands", __name__)


@blueprint.post("/api")
async def original() -> Json | Response:
    body = await json_object()
    try:
        return await system().execute(parse_command(body.get("action"), body))
    except Refusal as refusal:
        return refused(refusal, 200)  # scripts written for the original read `ok`, not the status


@blueprint.post("/v1/<action>")
async def v1(action: str) -> Json:
    body = await json_object() if await request.get_data() else {}
    return await system().execute(parse_command(action, body))


@blueprint.get("/v1/<name>")
async def not_a_read(name: str) -> Response:
    """Without this, the route above would turn every mistyped `GET` into a 405."""
    raise MethodNotAllowed(["POST"]) if name in ACTIONS else NotFound()
