"""The board's own files, and the way from the board to DSH. Addresses are relative, so a proxy may move them."""

import mimetypes
from pathlib import Path
from urllib.parse import urlsplit

import trio
from quart import Blueprint, Response, request
from werkzeug.security import safe_join

from dsh_queue import web
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.home import PREFIX
from dsh_queue.api.http.context import context, system
from dsh_queue.api.http.guard import host_name, is_loopback

STATIC = Path(web.__file__).with_name("static")

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
@blueprint.get(PREFIX.rstrip("/"))
async def to_board() -> Response:
    return Response("", 302, {"Location": f".{PREFIX}"})


@blueprint.get(PREFIX)
async def board() -> Response:
    return await static("index.html")


@blueprint.get(f"{PREFIX}overlay")
async def overlay() -> Response:
    return await static("overlay.html")


@blueprint.get(f"{PREFIX}static/<path:name>")
async def static(name: str) -> Response:
    try:
        content = await trio.Path(safe_join(str(STATIC), name) or STATIC).read_bytes()
    except (OSError, ValueError):
        raise Refusal("not-found", f"the board has no file {name!r}") from None
    response = Response(content, mimetype=mimetypes.guess_type(name)[0] or "application/octet-stream")
    response.cache_control.no_cache = True  # ask each time, so that an upgrade shows at once
    await response.add_etag()
    return await response.make_conditional(request)


@blueprint.get(f"{PREFIX}dsh")
async def to_dsh() -> Response:
    """DSH's own page. The user never started the embedded DSH, so this also logs the browser in to it."""
    address = urlsplit(context().embedded_login() or (await system().summary()).dsh.url)
    if not address.hostname:
        raise Refusal("offline", "no DSH is attached yet")
    # DSH's cookie is SameSite=Strict: it is sent only if the board and DSH go by the same name.
    if host_name(request.host) == "localhost" and is_loopback(address.hostname):
        address = address._replace(netloc=f"localhost:{address.port}")
    return Response("", 302, {"Location": address.geturl()})
