"""The checks that every request and websocket must pass: first Host and Origin, then the token.

Whoever can write the board can run commands as the user. The Host check stops a web page that points its own name at
this machine; the Origin check stops one that borrows the browser's cookie, which other ports of a host share.
"""

import hmac
import ipaddress
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import quote, urlencode, urlsplit

from quart import Request, Response, Websocket

from dsh_queue.actors.rules.refusal import Refusal

COOKIE_LIFE = timedelta(days=365)
NEEDS_NO_TOKEN = "/bridge/proof"
"""The bridge calls this to make sure that the port is this service's, before it sends the token there."""
HOW_TO_GET_IN = (
    "this needs the board's token: open the address that dsh-queue printed, run `dsh-queue open`, "
    "or send the `token` file of its home folder as `Authorization: Bearer TOKEN`"
)


class Guard:
    def __init__(self, token: str, trusted_hosts: Iterable[str], *, listening_as: str) -> None:
        self.token = token
        self._trusted = {host.lower() for host in trusted_hosts}
        self._trusted_names = {host_name(host) for host in (*self._trusted, listening_as)} - {""}
        # Cookies ignore ports, so each board names its own. Neither the name nor the value gives the token away.
        digest = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
        self._cookie_name, self._cookie_value = f"dsh_queue_{digest[:8]}", digest[-32:]

    def admit(self, caller: Request | Websocket) -> None:
        host = caller.headers.get("Host", "").lower()
        if not self._is_our_name(host_name(host), caller):
            raise Refusal("forbidden", f"the Host {host!r} is not trusted; start dsh-queue with --trusted-host")
        origin = caller.headers.get("Origin")
        if origin is not None and origin.lower().partition("://")[2] not in {host, *self._trusted}:
            raise Refusal("forbidden", f"a page from {origin!r} may not use this board")
        if caller.path != NEEDS_NO_TOKEN and not self._has_credential(caller):
            raise Refusal("unauthorized", HOW_TO_GET_IN)

    def is_login(self, caller: Request | Websocket) -> bool:
        return caller.method == "GET" and _same(caller.args.get("token", ""), self.token)

    def trade_token_for_cookie(self, request: Request) -> Response:
        """Send a browser that logs in back to the same page, without the token in its address."""
        page = quote(request.path.rpartition("/")[2])
        query = urlencode([(name, value) for name, value in request.args.items(multi=True) if name != "token"])
        response = Response("", 303, {"Location": f"./{page}?{query}" if query else f"./{page}"})
        response.set_cookie(
            self._cookie_name,
            self._cookie_value,
            max_age=COOKIE_LIFE,
            path=None,  # the browser then uses the folder it sees, which a proxy may have put anywhere
            httponly=True,
            samesite="Lax",
            secure=request.headers.get("X-Forwarded-Proto") == "https",
        )
        return response

    def _is_our_name(self, name: str, caller: Request | Websocket) -> bool:
        address_called, _ = caller.scope["server"] or (None, None)
        return is_loopback(name) or name == address_called or name in self._trusted_names

    def _has_credential(self, caller: Request | Websocket) -> bool:
        scheme, _, bearer = caller.headers.get("Authorization", "").partition(" ")
        return (
            (scheme.lower() == "bearer" and _same(bearer.strip(), self.token))
            or self.is_login(caller)
            or any(_same(value, self._cookie_value) for value in caller.cookies.getlist(self._cookie_name))
        )


def host_name(host: str) -> str:
    """`Example.org:80` is `example.org` and `[::1]:80` is `::1`. Anything but a host and port is empty."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host and "@" not in host else ""


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _same(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)
