"""JSON for records with very long lists, written a piece at a time so that the caller can let other tasks run."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from pydantic.alias_generators import to_camel

from dsh_queue.actors.rules.record import adapter, to_json

T = TypeVar("T")

PIECE_CHARACTERS = 32 * 1024
"""A piece ends with the row that takes it past this."""


def json_pieces(head: object, **lists: Iterable[object]) -> Iterator[str]:
    """The JSON of the record `head`, with the fields named in `lists` written last and filled from there."""
    opening = adapter(type(head)).dump_json(head, exclude=set(lists)).decode()
    piece = opening.removesuffix("}")
    for name, rows in lists.items():
        piece += f',"{to_camel(name)}":['
        for index, row in enumerate(rows):
            piece += ("," if index else "") + to_json(row)
            if len(piece) >= PIECE_CHARACTERS:
                yield piece
                piece = ""
        piece += "]"
    yield piece + "}"


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
