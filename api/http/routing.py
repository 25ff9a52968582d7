"""The table of JSON routes. The web application and the OpenAPI document are both built from it.

A route is declared once, on its handler, in any module of `api.http.routes`:

    @route("GET", "/v1/todos/{id}/overlaps", "listOverlaps")
    async def overlaps(id: str) -> OverlapsReply:
        '''Later todos in the same files.'''

The docstring's first line is the route's summary, and the annotations are its types. A parameter named `query` or
`body` receives that part of the request, validated. The returned record is sent as JSON. A handler that builds its
own `Response` says what is in it with `reply=`.
"""

import inspect
import pkgutil
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, Literal, TypeVar, get_origin

from pydantic import BaseModel
from quart import Response, request

from dsh_queue.actors.rules.commands import validate
from dsh_queue.api.http import routes
from dsh_queue.api.http.bodies import JSON, json_object, json_reply

Handler = Callable[..., Awaitable[object]]
H = TypeVar("H", bound=Handler)
Method = Literal["GET", "POST"]

LARGEST_NUMBER = 10**9
"""In a path. SQLite cannot take every Python integer."""


@dataclass(frozen=True, kw_only=True)
class Route:
    method: Method
    path: str
    """Below the board's prefix, with each parameter in braces."""
    name: str
    summary: str
    handler: Handler
    parameters: dict[str, Any]
    """The type of each of the handler's parameters."""
    reply: type
    media_type: str = JSON
    body: type | None = None

    @property
    def query(self) -> type[BaseModel] | None:
        return self.parameters.get("query")

    @property
    def path_parameters(self) -> dict[str, type]:
        return {name: self.parameters[name] for name in re.findall(r"\{(\w+)\}", self.path)}

    @property
    def url_rule(self) -> str:
        """The path in Werkzeug's notation."""
        converters: dict[type, str] = {str: "string", int: f"int(max={LARGEST_NUMBER})"}
        return self.path.format_map(
            {name: f"<{converters[kind]}:{name}>" for name, kind in self.path_parameters.items()}
        )

    async def respond(self, **arguments: object) -> Response:
        if self.query:
            arguments["query"] = _read_query(self.query)
        if body := self.parameters.get("body"):
            arguments["body"] = validate(body, await json_object())
        reply = await self.handler(**arguments)
        return reply if isinstance(reply, Response) else json_reply(reply)


_declared: list[Route] = []


def route(
    method: Method,
    path: str,
    name: str,
    *,
    reply: type | None = None,
    media_type: str = JSON,
    body: type | None = None,
    summary: str = "",
) -> Callable[[H], H]:
    """`name` is the OpenAPI operation id. `body` is for a handler that reads the request's body by itself."""

    def declare(handler: H) -> H:
        types = inspect.get_annotations(handler, eval_str=True)
        returned = types.pop("return")
        _declared.append(
            Route(
                method=method,
                path=path,
                name=name,
                summary=summary or (handler.__doc__ or "").partition("\n")[0],
                handler=handler,
                parameters=types,
                reply=reply or returned,
                media_type=media_type,
                body=body or types.get("body"),
            )
        )
        return handler

    return declare


@cache
def all_routes() -> tuple[Route, ...]:
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        import_module(module.name)
    return tuple(sorted(_declared, key=lambda each: (each.method, each.path)))


def _read_query(model: type[BaseModel]) -> BaseModel:
    """A field that is a tuple takes every value given for it, and any other field the first."""
    lists = (field.alias or name for name, field in model.model_fields.items() if get_origin(field.annotation) is tuple)
    return validate(model, request.args.to_dict() | {name: request.args.getlist(name) for name in lists})
