"""Taking edits back out of a directory that has changed since. Restoring is the same: it undoes the undoing.

Each file is merged on its own, and only the paths that the edits name are read or written.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dsh_queue.actors.checkpoints.entries import Blobs, Edit, EditList, Entry, Missing, shown
from dsh_queue.actors.checkpoints.files import Files
from dsh_queue.actors.checkpoints.merge import Conflict, merge_entries
from dsh_queue.actors.rules.refusal import Refusal

NAMED_IN_A_MESSAGE = 5

PutInOrder = Callable[[Entry | None, Edit, Entry | None], Entry | None]
"""Given a merged file, the edit and the file that it was made to, settles the order that the merge left open."""


class InTheWay(Exception):
    """Nothing was written. With no `todos`, what is in the way was not done by any todo."""

    def __init__(self, paths: Iterable[str], todos: Iterable[str] = ()) -> None:
        self.files, self.todos = tuple(sorted(map(shown, paths))), tuple(todos)


@dataclass
class Undoing:
    steps: list[Edit] = field(default_factory=list)
    """What undoing each edit does, in order."""
    writes: list[Edit] = field(default_factory=list)
    """The steps added up: for each file, from what is there now to what will be."""
    conflicts: set[str] = field(default_factory=set)
    vanished: set[str] = field(default_factory=set)
    """Files that the edits added and that are already gone."""


def work_out(blobs: Blobs, files: Files, edits: Iterable[Edit], put_in_order: PutInOrder) -> Undoing:
    """Undo `edits` on paper, newest first. This copies each file concerned into the store, and writes nothing."""
    newest_first = sorted(edits, key=lambda edit: -edit.order)
    now = {path: files.read(path) for path in sorted({edit.path for edit in newest_first})}
    # Where the file system ignores case, a file that was renamed from `a` to `A` is still found under its old name.
    added = {edit.path.casefold(): edit.path for edit in newest_first if edit.old is None}
    for edit in newest_first:
        twin = added.get(edit.path.casefold(), edit.path)
        if edit.new is None and twin != edit.path and now[twin] == now[edit.path]:
            now[edit.path] = None
    undoing, result = Undoing(), dict(now)
    for edit in newest_first:
        if edit.new and not edit.old and not result[edit.path]:
            undoing.vanished.add(edit.path)
        try:
            merged = _merged(blobs, edit.reversed(), result[edit.path])
        except Conflict:
            undoing.conflicts.add(edit.path)
            continue
        merged = put_in_order(merged, edit.reversed(), result[edit.path])
        step = Edit(edit.path, result[edit.path], merged, len(undoing.steps), edit.todo_id)
        undoing.steps.append(step.hiding(edit.ignored))
        result[edit.path] = merged
    ignored = {edit.path for edit in newest_first if edit.ignored}
    changed = [path for path in now if now[path] != result[path]]
    undoing.writes = [Edit(path, now[path], result[path]).hiding(path in ignored) for path in changed]
    deleted = {path for path in changed if result[path] is None}
    undoing.conflicts.update(path for path in changed if result[path] and files.in_the_way(path) - deleted)
    return undoing


def carry_out(blobs: Blobs, files: Files, writes: EditList) -> None:
    """Write all of it or none. After a kill, calling this again finishes it. Raises `Refusal`."""
    for edit in _deletions_first(writes.edits):
        try:
            _write(blobs, files, edit)
        except Conflict:
            cause = f"{shown(edit.path)} was changed while it was about to be written"
            raise Refusal("conflict", cause + _roll_back(blobs, files, writes), files=(shown(edit.path),)) from None
        except (OSError, Missing) as error:
            reason = error.strerror or error if isinstance(error, OSError) else "its checkpoint is gone"
            cause = f"{shown(edit.path)} could not be written ({reason})"
            raise Refusal("write-failed", cause + _roll_back(blobs, files, writes)) from None
    for folder in sorted(writes.folders, reverse=True):
        files.remove_if_empty(folder)


def _roll_back(blobs: Blobs, files: Files, writes: EditList) -> str:
    """Returns the end of the message that says how it went."""
    stuck = []
    for edit in _deletions_first([edit.reversed() for edit in writes.edits]):
        try:
            with suppress(Conflict):  # somebody else's edit, which must stay
                _write(blobs, files, edit)
        except (OSError, Missing):
            stuck.append(shown(edit.path))
    return f", and these could not be put back as they were: {listed(stuck)}" if stuck else ", so nothing was changed"


def _write(blobs: Blobs, files: Files, edit: Edit) -> None:
    current = files.read(edit.path)
    if (merged := _merged(blobs, edit, current)) != current:
        files.write(edit.path, merged)


def _merged(blobs: Blobs, edit: Edit, current: Entry | None) -> Entry | None:
    merged = merge_entries(blobs, edit.old, current, edit.new)
    if merged and current and merged.mode == current.mode:
        return replace(merged, permissions=current.permissions)
    return merged


def _deletions_first(edits: Sequence[Edit]) -> list[Edit]:
    """A file may have to go before a folder of its name can be made, and the other way round."""
    return sorted(edits, key=lambda edit: edit.new is not None)


def listed(names: Sequence[str]) -> str:
    more = len(names) - NAMED_IN_A_MESSAGE
    return ", ".join(names[:NAMED_IN_A_MESSAGE]) + (f" and {more} more" if more > 0 else "")
