"""A three-way merge in which edits may touch but not overlap.

Wherever git's merge finds no conflict, this gives the same result: it starts from the same line differences. git also
calls edits to neighbouring lines a conflict, such as two appends to a changelog. Between todos that is the commonest
case, so here they are merged.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pygit2
from pygit2.enums import DiffOption

from dsh_queue.actors.checkpoints.entries import SYMLINK, Blobs, Entry


class Conflict(Exception):
    """Both sides changed the same thing in different ways."""


@dataclass(frozen=True, slots=True)
class _Splice:
    """Replace the lines of the base from `start` up to `end` with `text`."""

    start: int
    end: int
    text: bytes
    is_ours: bool

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end


def merge_entries(
    blobs: Blobs, base: Entry | None, ours: Entry | None, theirs: Entry | None, guide: bytes | None = None
) -> Entry | None:
    """`ours`, with the change from `base` to `theirs` made to it. Raises `Conflict`."""
    if base == theirs or ours == theirs:
        return ours
    if base == ours:
        return theirs
    if not (base and ours and theirs) or base.not_stored or ours.not_stored or theirs.not_stored:
        raise Conflict
    if SYMLINK in (base.mode, ours.mode, theirs.mode):
        raise Conflict
    with_mode = ours if base.mode == theirs.mode else replace(ours, mode=theirs.mode, permissions=theirs.permissions)
    if theirs.id in (base.id, ours.id):
        return with_mode
    if base.id == ours.id:
        return replace(with_mode, id=theirs.id)
    merged = merge(blobs.read(base.id), blobs.read(ours.id), blobs.read(theirs.id), guide)
    return replace(with_mode, id=blobs.write(merged))


def merge(base: bytes, ours: bytes, theirs: bytes, guide: bytes | None = None) -> bytes:
    """`ours`, with the change from `base` to `theirs` made to it. Raises `Conflict`.

    If both sides insert lines at the same place, theirs go first. With a `guide`, which is a version of the file that
    should hold both insertions, they go in the order that they have there.
    """
    if base == theirs or ours == theirs:
        return ours
    if base == ours:
        return theirs
    versions = (base, ours, theirs)
    if any(map(is_binary, versions)):
        raise Conflict
    try:
        return _merge_lines(base, ours, theirs, guide)
    except Conflict:
        # Appending to a file that lacks a final newline also changes its last line. Merge the newline separately.
        in_base, in_ours, in_theirs = (_lacks_final_newline(version) for version in versions)
        if not (in_base or in_ours or in_theirs):
            raise
        newline = b"\r\n" if b"\r\n" in ours else b"\n"
        base, ours, theirs = (version + newline * _lacks_final_newline(version) for version in versions)
        merged = _merge_lines(base, ours, theirs, guide and guide + newline)
        return merged.removesuffix(newline) if (in_ours if in_base == in_theirs else in_theirs) else merged


def is_binary(content: bytes) -> bool:
    """git's own test."""
    return b"\0" in content[:8000]


def added_runs(old: bytes, new: bytes) -> list[bytes]:
    """Each run of neighbouring lines that `new` has gained."""
    return [splice.text for splice in _splices(old, new, is_ours=True)]


def _merge_lines(base: bytes, ours: bytes, theirs: bytes, guide: bytes | None) -> bytes:
    lines = io.BytesIO(base).readlines()
    splices = [*_splices(base, theirs, is_ours=False), *_splices(base, ours, is_ours=True)]
    merged: list[_Splice] = []
    for group in _touching(sorted(splices, key=lambda splice: (splice.start, splice.end))):
        start, end = group[0].start, max(splice.end for splice in group)
        our_part = [splice for splice in group if splice.is_ours]
        their_part = [splice for splice in group if not splice.is_ours]
        is_same_edit = _apply(lines, our_part, start, end) == _apply(lines, their_part, start, end)
        merged += our_part if is_same_edit else _interleave(group, guide)
    return _apply(lines, merged, 0, len(lines))


def _splices(base: bytes, side: bytes, *, is_ours: bool) -> Iterator[_Splice]:
    lines = io.BytesIO(side).readlines()
    for hunk in pygit2.Patch.create_from(base, side, flag=DiffOption.FORCE_TEXT, context_lines=0).hunks:
        # A hunk's lines count from 1, but an empty range is numbered by the line before it.
        start, new_start = hunk.old_start - bool(hunk.old_lines), hunk.new_start - bool(hunk.new_lines)
        yield _Splice(start, start + hunk.old_lines, b"".join(lines[new_start : new_start + hunk.new_lines]), is_ours)


def _touching(splices: Sequence[_Splice]) -> list[list[_Splice]]:
    """Groups with no untouched line inside them. git reports each group that holds both sides as a conflict."""
    groups: list[list[_Splice]] = []
    end = -1
    for splice in splices:
        if splice.start > end:
            groups.append([])
        groups[-1].append(splice)
        end = max(end, splice.end)
    return groups


def _interleave(group: Sequence[_Splice], guide: bytes | None) -> list[_Splice]:
    ordered = [group[0]]
    for splice in group[1:]:
        previous = ordered[-1]
        if splice.start < previous.end:
            if (splice.start, splice.end, splice.text) != (previous.start, previous.end, previous.text):
                raise Conflict
        elif _is_repeated_in(splice, previous):
            pass
        elif _is_repeated_in(previous, splice):
            ordered[-1] = splice
        elif guide is not None and previous.is_insertion and splice.is_insertion:
            if previous.text not in guide or splice.text not in guide:
                raise Conflict
            ordered[-1:] = sorted((previous, splice), key=lambda each: (b"\n" + guide).find(b"\n" + each.text))
        else:
            ordered.append(splice)
    return ordered


def _is_repeated_in(insertion: _Splice, neighbour: _Splice) -> bool:
    """Whether the other side has already added these lines here. Blank lines and brackets match only by chance."""
    has_words = re.search(rb"[\w\x80-\xff]", insertion.text) is not None
    return insertion.is_insertion and has_words and b"\n" + insertion.text in b"\n" + neighbour.text


def _apply(lines: Sequence[bytes], splices: Sequence[_Splice], start: int, end: int) -> bytes:
    pieces = []
    for splice in splices:
        pieces += [b"".join(lines[start : splice.start]), splice.text]
        start = splice.end
    pieces = [piece for piece in (*pieces, b"".join(lines[start:end])) if piece]
    if any(map(_lacks_final_newline, pieces[:-1])):
        raise Conflict  # two lines would run together
    return b"".join(pieces)


def _lacks_final_newline(content: bytes) -> bool:
    return bool(content) and not content.endswith(b"\n")
