"""Frozen records, and their camelCase JSON.

They are dataclasses that pydantic reads and writes, not `BaseModel`s: a large board holds 100,000 of them, slots take a
fraction of the memory, and `dataclasses.replace` is type-checked.

pydantic is imported only at first use, because the command line imports records and has to start quickly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast, dataclass_transform

if TYPE_CHECKING:
    from pydantic import ConfigDict, TypeAdapter

T = TypeVar("T")

Json = dict[str, Any]
Millis = int
"""Epoch milliseconds; 0 means "not set"."""


def _to_camel(name: str) -> str:
    from pydantic.alias_generators import to_camel

    return to_camel(name)


CAMEL_CASE: "ConfigDict" = {
    "alias_generator": _to_camel,
    "validate_by_name": True,
    "serialize_by_alias": True,
    "json_schema_serialization_defaults_required": True,
}


@dataclass_transform(frozen_default=True, kw_only_default=True)
def record(cls: type[T]) -> type[T]:
    cls.__pydantic_config__ = CAMEL_CASE  # type: ignore[attr-defined]
    return dataclass(frozen=True, slots=True, kw_only=True)(cls)


def _new_adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


adapter: "Callable[[type], TypeAdapter[Any]]" = cache(_new_adapter)


def to_json(value: object) -> str:
    return adapter(type(value)).dump_json(value).decode()


def to_dict(value: object) -> Json:
    return cast(Json, adapter(type(value)).dump_python(value, mode="json"))


def from_json(kind: type[T], text: str | bytes) -> T:
    return cast(T, adapter(kind).validate_json(text))
