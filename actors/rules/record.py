"""Frozen records, and their camelCase JSON.

They are dataclasses that pydantic reads and writes, not `BaseModel`s: a large board holds 100,000 of them, slots take a
fraction of the memory, and `dataclasses.replace` is type-checked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast, dataclass_transform

from pydantic import ConfigDict, TypeAdapter, with_config
from pydantic.alias_generators import to_camel

T = TypeVar("T")

Json = dict[str, Any]
Millis = int
"""Epoch milliseconds; 0 means "not set"."""

CAMEL_CASE = ConfigDict(
    alias_generator=to_camel,
    validate_by_name=True,
    serialize_by_alias=True,
    json_schema_serialization_defaults_required=True,
)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def record(cls: type[T]) -> type[T]:
    return with_config(CAMEL_CASE)(dataclass(frozen=True, slots=True, kw_only=True)(cls))


adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object) -> str:
    return adapter(type(value)).dump_json(value).decode()


def to_dict(value: object) -> Json:
    return cast(Json, adapter(type(value)).dump_python(value, mode="json"))


def from_json(kind: type[T], text: str | bytes) -> T:
    return cast(T, adapter(kind).validate_json(text))
