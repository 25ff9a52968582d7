"""Deciding what a reject or a restore will write, or which files and todos are in its way."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dsh_queue.actors.checkpoints.committing import ModelsCommit, ToCommit
from dsh_queue.actors.checkpoints.diffs import with_renames
from dsh_queue.actors.checkpoints.disk import Disk
from dsh_queue.actors.checkpoints.entries import Edit, EditList, Missing, parents, shown
from dsh_queue.actors.checkpoints.history import EditsByPath, History, built_on, may_have_changed, overall
from dsh_queue.actors.checkpoints.line_order import EarlierOrder
from dsh_queue.actors.checkpoints.undoing import InTheWay, Undoing, listed, work_out
from dsh_queue.actors.rules.checkpoints import Kept, Plan, Undo
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.refusal import Refusal


def plan_reject(
    disk: Disk,
    directory: str,
    own: History,
    paths: Collection[str],
    others: Sequence[History] | None,
    with_later: bool,
    order: EarlierOrder,
) -> Plan:
    """Raises `InTheWay`, `Missing` and `Refusal`.

    `others` are the todos that may have built on this one. With None, this raises as soon as they would matter.
    """
    by_path = own.edits(disk)
    if own.is_undone:  # only the ignored files, which undoing it left alone, are still in the directory
        by_path = {path: edits for path, edits in by_path.items() if paths and overall(edits).ignored}
    edits, kept = usable(_chosen(disk, by_path, paths), named=paths)
    files, histories = disk.files(directory), {other.todo_id: other for other in (own, *(others or ()))}
    undoing = work_out(disk, files, edits, order.applied_to)
    if others is None and (undoing.conflicts or undoing.vanished):
        raise InTheWay(undoing.conflicts | undoing.vanished)
    theirs = usable_by_todo(disk, others or ())
    all_theirs = [edit for their_edits, _ in theirs.values() for edit in their_edits]
    blocked, taken_along = set[str](), list[str]()
    while (renamed := _renamed(disk, undoing.vanished, edits, all_theirs)) or undoing.conflicts:
        blocked = blocked or undoing.conflicts | renamed.keys()
        stuck = (edit for edit in edits if edit.path in undoing.conflicts)
        more = {todo_id for edit in stuck for todo_id in built_on(disk, edit, all_theirs)}.union(renamed.values())
        if not (more := more.difference(taken_along)):
            raise InTheWay(blocked | undoing.conflicts)
        for todo_id in sorted(more):
            edits, kept = edits + theirs[todo_id][0], kept + theirs[todo_id][1]
        taken_along = sorted([*taken_along, *more], key=lambda todo_id: -histories[todo_id].rounds[-1].ended_at)
        undoing = work_out(disk, files, edits, order.applied_to)
    if taken_along and not with_later:
        raise InTheWay(blocked, taken_along)
    rounds = {todo_id: histories[todo_id].with_checkpoints for todo_id in (own.todo_id, *taken_along)}
    plan = _save(disk, undoing, {todo_id: each[0].before if each else "" for todo_id, each in rounds.items()}, kept)
    return replace(plan, paths=tuple(sorted({shown(edit.path) for edit in edits}))) if paths else plan


def plan_restore(
    disk: Disk, directory: str, undos: Mapping[str, Sequence[Undo]], trees: Mapping[str, str], order: EarlierOrder
) -> Plan:
    """`undos` and `trees` are by todo; a tree is the directory as that todo left it. Raises `InTheWay`, `Missing`."""
    steps = [
        (undo.at, step.order, step)
        for each in undos.values()
        for undo in each
        for step in EditList.load(disk, undo.edits).edits
        if not undo.paths or shown(step.path) in undo.paths
    ]
    in_order = (step for _, _, step in sorted(steps, key=lambda dated: dated[:2]))
    edits = (replace(step, order=at) for at, step in enumerate(in_order))
    undoing = work_out(disk, disk.files(directory), edits, order.applied_to)
    if undoing.conflicts:
        raise InTheWay(undoing.conflicts)
    return _save(disk, undoing, trees, [])


def beneath(disk: Disk, own: Sequence[Edit], others: Iterable[History]) -> list[Edit]:
    """The edits of `others` that a todo built on, oldest first. It cannot be committed before them."""
    by_path: EditsByPath = {}
    for edit in own:
        by_path.setdefault(edit.path, []).append(edit)
    theirs = [edit for edits, _ in usable_by_todo(disk, others).values() for edit in edits if edit.path in by_path]
    for edit in theirs:
        by_path[edit.path].append(edit)
    found = (edit for edit in theirs if own[0].todo_id in built_on(disk, edit, by_path[edit.path], or_cancelled=True))
    return sorted(found, key=lambda edit: edit.order)


def plan_commit(
    disk: Disk, own: History, others: Iterable[History], operation_id: str, message: str
) -> tuple[ToCommit, list[Kept]]:
    """Raises `Missing`."""
    split = max((index + 1 for index, round_ in enumerate(own.rounds) if round_.commits), default=0)
    parts = [usable(replace(own, rounds=rounds).edits(disk)) for rounds in (own.rounds[:split], own.rounds[split:])]
    kept = {each.path: each for _, its_kept in parts for each in its_kept}
    early, late = ([edit for edit in edits if shown(edit.path) not in kept] for edits, _ in parts)
    by_the_model = None
    if split:
        last, heads = own.rounds[split - 1], [round_.head for round_ in own.rounds[:split]]
        by_the_model = ModelsCommit(last.commits[-1].hash, early, last.ended_at, heads)
    names = {shown(edit.path) for edit in early + late}
    earlier = (other for other in others if names and _may_have_changed_before(other, names, own.rounds[-1].ended_at))
    return ToCommit(operation_id, message, late, by_the_model, beneath(disk, early + late, earlier)), [*kept.values()]


def usable(by_path: EditsByPath, named: Collection[str] = ()) -> tuple[list[Edit], list[Kept]]:
    """The edits that can be acted on, and the files that must be left alone. An ignored file has to be `named`."""
    edits, kept = [], []
    for path, its_edits in by_path.items():
        is_named = shown(path) in named and not any(edit.not_stored for edit in its_edits)
        reasons = [edit.hidden for edit in its_edits if edit.hidden]
        if reasons and not is_named:
            kept.append(Kept(path=shown(path), reason=reasons[0]))
        else:
            edits += its_edits
    return edits, kept


def usable_by_todo(disk: Disk, histories: Iterable[History]) -> dict[str, tuple[list[Edit], list[Kept]]]:
    """A todo whose checkpoints have been freed is left out."""
    found = {}
    for history in histories:
        with suppress(Missing):
            found[history.todo_id] = usable(history.edits(disk))
    return found


def _may_have_changed_before(other: History, names: Collection[str], before: Millis) -> bool:
    return any(may_have_changed(round_, names) for round_ in other.rounds if round_.ended_at < before)


def _renamed(disk: Disk, vanished: set[str], ours: Iterable[Edit], theirs: Sequence[Edit]) -> dict[str, str]:
    """The files that we added and a later todo renamed, each with that todo. Their content is still there."""
    added_at = {edit.path: edit.order for edit in ours if edit.path in vanished}
    deleters = {edit.todo_id for edit in theirs if not edit.new and edit.order > added_at.get(edit.path, edit.order)}
    return {
        change.old_path: todo_id
        for todo_id in sorted(deleters)
        for change in with_renames(disk, (edit for edit in theirs if edit.todo_id == todo_id))
        if change.old_path in added_at
    }


def _chosen(disk: Disk, by_path: EditsByPath, paths: Collection[str]) -> EditsByPath:
    """Either name of a renamed file stands for both."""
    if not paths:
        return by_path
    if unknown := set(paths).difference(map(shown, by_path)):
        raise Refusal("invalid", f"paths: this todo has no change to undo in {listed(sorted(unknown))}")
    changes = with_renames(disk, map(overall, by_path.values()))
    pairs = ({change.edit.path, change.old_path} for change in changes if change.old_path)
    partners = {path for pair in pairs if any(shown(name) in paths for name in pair) for path in pair}
    return {path: edits for path, edits in by_path.items() if shown(path) in paths or path in partners}


def _save(disk: Disk, undoing: Undoing, trees: Mapping[str, str], kept: Sequence[Kept]) -> Plan:
    """A folder that a deletion empties goes too, unless it is in the tree that its todo is being taken back to."""
    emptied = {(step.todo_id, folder) for step in undoing.steps if not step.new for folder in parents(step.path)}
    folders = {folder for todo_id, folder in emptied if not disk.has_folder(trees[todo_id], folder)}
    steps = {todo_id: tuple(step for step in undoing.steps if step.todo_id == todo_id) for todo_id in trees}
    return Plan(
        writes=EditList(tuple(undoing.writes), tuple(sorted(folders))).save(disk),
        steps={todo_id: EditList(its_steps).save(disk) for todo_id, its_steps in steps.items()},
        kept=tuple(dict.fromkeys(kept)),
    )
