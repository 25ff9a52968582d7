"""Putting lines back in the order that they had.

Undoing an edit can put lines where the file has gained others since, as when two neighbouring deletions are undone one
after the other. The merge cannot tell which go first, but a checkpoint that holds both can.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from dsh_queue.actors.checkpoints.disk import Disk
from dsh_queue.actors.checkpoints.entries import Edit, Entry, Missing, shown
from dsh_queue.actors.checkpoints.history import may_have_changed
from dsh_queue.actors.checkpoints.merge import Conflict, added_runs, merge
from dsh_queue.actors.rules.rounds import Round

ROUNDS_CONSULTED = 100


@dataclass(frozen=True)
class EarlierOrder:
    disk: Disk
    rounds: Sequence[Round]
    """The directory's latest, newest first, whether or not they have been undone."""

    def applied_to(self, merged: Entry | None, edit: Edit, current: Entry | None) -> Entry | None:
        """`merged` is `current` with `edit` made to it. The result has the same lines, perhaps in another order."""
        if not (merged and edit.old and current and edit.new) or merged.id in (current.id, edit.new.id):
            return merged
        old, now, new, plain = (self.disk.read(entry.id) for entry in (edit.old, current, edit.new, merged))
        # A run of added lines that neither side has as a whole was put together by the merge.
        undecided = {
            line for run in added_runs(old, plain) if run not in now and run not in new for line in run.splitlines()
        }
        places = [_places(version, undecided) for version in self._versions(edit.path)] if undecided else []

        def lines_out_of_order(content: bytes) -> int:
            lines = _places(content, undecided)
            in_each = ([place[line] for line in lines if line in place] for place in places)
            return sum(first > second for found in in_each for first, second in pairwise(found))

        if not lines_out_of_order(plain):
            return merged
        others = _other_orders(plain, old, now, new, self._versions(edit.path))
        best = min(chain([plain], others), key=lines_out_of_order)
        return replace(merged, id=self.disk.write(best))

    def _versions(self, path: str) -> Iterator[bytes]:
        """Read one at a time, since the file may be large. A round whose checkpoints have been freed is left out."""
        for round_ in self.rounds:
            if round_.after and may_have_changed(round_, [shown(path)]):
                with suppress(Missing):
                    edits = (edit for edit in self.disk.changes(round_.before, round_.after) if edit.path == path)
                    entries = (entry for edit in edits for entry in (edit.new, edit.old))
                    yield from (self.disk.read(entry.id) for entry in entries if entry and not entry.not_stored)


def _other_orders(plain: bytes, old: bytes, now: bytes, new: bytes, versions: Iterable[bytes]) -> Iterator[bytes]:
    """The edit from `old` to `new` as it would have been made among the lines of each version, made to `now`."""
    lines = Counter(plain.splitlines(keepends=True))
    for version in versions:
        with suppress(Conflict):
            without = merge(new, version, old)
            either_first = (merge(without, now, version), merge(without, version, now))
            yield from (merged for merged in either_first if Counter(merged.splitlines(keepends=True)) == lines)


def _places(content: bytes, wanted: set[bytes]) -> dict[bytes, int]:
    """Where the wanted lines are, in order. One that is there twice, as a closing bracket is, tells nothing."""
    counts = Counter(lines := content.splitlines())
    return {line: place for place, line in enumerate(lines) if line in wanted and counts[line] == 1}
