"""The two checkpoints of a round: one before its first prompt, and one after its last turn and check."""

from dataclasses import replace

from dsh_queue.actors.checkpoints.diffs import describe
from dsh_queue.actors.checkpoints.disk import Disk
from dsh_queue.actors.checkpoints.entries import Missing
from dsh_queue.actors.checkpoints.records import Records
from dsh_queue.actors.checkpoints.scan import NoCheckpoint
from dsh_queue.actors.rules import work
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.rounds import ChangedFile, Round

ROUNDS_SEARCHED_FOR_BLAME = 200


class Recorder:
    def __init__(self, disk: Disk, records: Records) -> None:
        self._disk, self._records = disk, records

    async def begin(self, round_: Round) -> Round:
        """Sets `before` and `head`, or else `partial`."""
        try:
            taken = await self._disk.in_thread(lambda: self._disk.snapshot(round_.workspace, even_if_full=False))
        except NoCheckpoint as refused:
            return replace(round_, partial=refused.reason)
        return replace(round_, before=taken.tree, head=taken.head)

    async def finish(self, round_: Round) -> Round:
        if round_.before:
            round_ = await self._disk.in_thread(lambda: self._compare(round_))
        return await self._blame(round_) if round_.error_code == "check-failed" else round_

    def _compare(self, round_: Round) -> Round:
        disk = self._disk
        try:
            taken = disk.snapshot(round_.workspace, even_if_full=True)
            diff = describe(disk, disk.changes(round_.before, taken.tree), hunks=False)
        except NoCheckpoint as refused:
            return replace(round_, partial=refused.reason, diff_cut=True)
        except Missing:
            return replace(round_, partial="freed", diff_cut=True)
        files = tuple(ChangedFile(path=file.path, added=file.added, deleted=file.deleted) for file in diff.files)
        has_moved = taken.head != round_.head
        commits = disk.commits_since(round_.workspace, round_.head, round_.started_at) if has_moved else ()
        return replace(round_, after=taken.tree, files=files, diff_cut=diff.cut, commits=commits)

    async def _blame(self, round_: Round) -> Round:
        try:
            earlier = await self._records.read(
                lambda database: database.latest_rounds(round_.workspace, ROUNDS_SEARCHED_FOR_BLAME)
            )
        except Refusal:
            return round_  # the result is worth saving without a culprit
        return work.blame_for_check(round_, earlier, self._records.ledger.todos)
