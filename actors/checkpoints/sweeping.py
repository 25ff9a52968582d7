"""Keeping the store small: at the start, every hour, and whenever it may have reached its limit."""

import logging
from functools import partial

import trio

from dsh_queue.actors.checkpoints.disk import Needed
from dsh_queue.actors.checkpoints.local_disk import LocalDisk
from dsh_queue.actors.checkpoints.records import Records
from dsh_queue.actors.rules.refusal import Refusal

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3_600


async def keep_sweeping(disk: LocalDisk, records: Records) -> None:
    while True:
        try:
            await disk.in_thread(partial(disk.sweep, await _needed(records)))
        except (Refusal, OSError) as error:
            log.error("could not sweep the checkpoint store: %s", error)
        with trio.move_on_after(SWEEP_SECONDS):
            await disk.until_it_may_be_full()


async def _needed(records: Records) -> Needed:
    """The runs are read before the finished rounds, so that one which finishes in between is not missed."""
    ledger = records.ledger
    trees = [run.before for run in ledger.runs.values() if run.before]
    edit_lists = []
    for todo in ledger.todos.values():
        if todo.work.undos:
            edit_lists += [undo.edits for undo in todo.work.undos]
        if plan := todo.saved_operation and todo.saved_operation.plan:
            edit_lists += [plan.writes, *plan.steps.values()]
    of_open_todos = await records.read(lambda database: database.checkpoints(accepted=False))
    of_accepted = await records.read(lambda database: database.checkpoints(accepted=True))
    return Needed([*trees, *(tree for pair in of_open_todos for tree in pair)], edit_lists, of_accepted)
