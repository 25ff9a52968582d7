"""The size of a whole todo. Adding up its rounds would count a line twice if a later round rewrote it."""

from dataclasses import replace

from dsh_queue.actors.checkpoints.diffs import describe
from dsh_queue.actors.checkpoints.disk import Disk
from dsh_queue.actors.checkpoints.entries import Missing
from dsh_queue.actors.checkpoints.history import History, overall
from dsh_queue.actors.checkpoints.records import Records
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.result import Size
from dsh_queue.actors.rules.rounds import Round, size_of


async def with_todo_size(round_: Round, disk: Disk, records: Records) -> Round:
    """For a round that is ending. A first round is its whole todo, so it costs nothing."""
    todo = records.ledger.todos.get(round_.todo_id)
    if round_.number == 1 or not todo:
        return round_
    try:
        earlier = await records.read(lambda database: database.rounds(todo.id))
    except Refusal:
        return replace(round_, todo_size=size_of(round_.files, is_complete=False))
    history = History.of(todo, [*(each for each in earlier if each.number < round_.number), round_])
    return replace(round_, todo_size=await disk.in_thread(lambda: _size(history, disk)))


def _size(history: History, disk: Disk) -> Size:
    is_complete = not any(each.diff_cut for each in history.rounds)
    try:
        diff = describe(disk, map(overall, history.edits(disk).values()), hunks=False)
    except Missing:
        return size_of((file for each in history.rounds for file in each.files), is_complete=is_complete)
    without_checkpoints = [file for each in history.rounds if not each.after for file in each.files]
    return size_of([*diff.files, *without_checkpoints], is_complete=is_complete and not diff.cut)
