"""Two ways to read the service's JSON as its wire types."""

import re
from functools import cache
from typing import Any, TypeVar, cast

from dsh_queue.actors.rules.record import Json, adapter

T = TypeVar("T")


def read_as(kind: type[T], data: object) -> T:
    """Real, validated records. This imports pydantic, which takes about as long as the whole of `dsh-queue list`."""
    return cast(T, adapter(kind).validate_python(data))


def view(data: Any) -> Any:
    """JSON that reads like a record, with no import and no validation: `view(data).queue_key` is `data["queueKey"]`.

    Annotate the result with its wire type, imported under `TYPE_CHECKING`, so that mypy checks the names.
    """
    if isinstance(data, dict):
        return _View(data)
    return tuple(map(view, data)) if isinstance(data, list) else data


def json_of(viewed: object) -> Json:
    """The JSON object that `view` was given."""
    return cast(_View, viewed).json


class _View:
    __slots__ = ("json",)

    def __init__(self, json: Json) -> None:
        self.json = json

    def __getattr__(self, name: str) -> Any:
        # A service that was started before an upgrade does not send the newer fields. They read as empty.
        return view(self.json.get(_camel_case(name), ""))


@cache
def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)
