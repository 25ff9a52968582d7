"""One git commit that holds a todo's edits and nothing else.

The edits are merged into HEAD's files in a temporary index, which the real `git commit` then commits. Afterwards the
user's own index gets the same edits, so that what they had staged is still exactly what is staged. The working tree is
never written.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_queue.actors.checkpoints.entries import FILE, SYMLINK, Blobs, Edit, Entry, parents, shown
from dsh_queue.actors.checkpoints.files import Files
from dsh_queue.actors.checkpoints.git_program import Git
from dsh_queue.actors.checkpoints.merge import Conflict, merge_entries
from dsh_queue.actors.checkpoints.undoing import InTheWay, listed
from dsh_queue.actors.rules.checkpoints import Kept
from dsh_queue.actors.rules.refusal import Refusal

INDEX_LOCK_SECONDS = 3
"""An editor or a shell prompt locks the index for a moment whenever it runs `git status`."""

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Committed:
    hash: str
    """Empty if HEAD already held everything that could be committed."""
    kept: tuple[Kept, ...] = ()


class Committer:
    """Makes one commit. `prefix` leads from `top` to the todo's directory, which `files` reads."""

    def __init__(self, git: Git, top: str, prefix: str, store: Blobs, files: Files) -> None:
        self._git, self._top, self._prefix, self._store, self._files = git, Path(top), prefix, store, files
        self._git_folder = Path(git.ask("rev-parse", "--absolute-git-dir"))
        self._has_modes = git.ask("config", "--bool", "core.fileMode") != "false"

    def commit(self, edits: Sequence[Edit], message: str, operation_id: str) -> Committed:
        """Calling this again with the same id, after a kill, makes no second commit. Raises `InTheWay`, `Refusal`."""
        git, reflog_mark = self._git, f"commit (dsh-queue {operation_id})"
        made = self._find(reflog_mark)
        if not made:
            self._require_nothing_under_way()
        parent = git.ask("rev-parse", "--quiet", "--verify", f"{made}^" if made else "HEAD")
        in_parent = git.entries_of(parent)
        edits, kept = self._committable(edits, in_parent)
        edits = [self._as_git_stores_it(edit, in_parent) for edit in edits]
        if not made:
            changes, conflicts = self._apply(edits, in_parent)
            if conflicts:
                raise InTheWay(path.removeprefix(self._prefix) for path in conflicts)
            if not changes:
                return Committed("", kept)
            self._require_room_in_index([edit for edit in edits if edit.path in changes])
            self._commit(parent, changes, message, reflog_mark)
            made = self._find(reflog_mark) or git.ask("rev-parse", "HEAD")
        self._update_index(edits, in_parent, made)
        return Committed(made, kept)

    def _find(self, reflog_mark: str) -> str:
        if not self._git.ask("rev-parse", "--quiet", "--verify", "HEAD"):
            return ""
        reflog = self._git.ask("log", "--walk-reflogs", "--no-show-signature", "-n", "200", "--format=%H %gs")
        return next((line.split()[0] for line in reversed(reflog.split("\n")) if reflog_mark in line), "")

    def _require_nothing_under_way(self) -> None:
        for name, activity in _UNDER_WAY.items():
            if (self._git_folder / name).exists():
                raise Refusal("wrong-state", f"a {activity} is under way in the repository; finish or abort it first")

    def _committable(self, edits: Sequence[Edit], head: Mapping[str, Entry]) -> tuple[list[Edit], tuple[Kept, ...]]:
        """With paths from the top of the repository. A file may have come under an ignore rule since its round."""
        submodules = {path for path, entry in head.items() if entry.mode == 0o160000}
        paths = {self._prefix + edit.path for edit in edits}
        nested = {
            path
            for path in paths
            if any(folder in submodules or os.path.lexists(self._top / folder / ".git") for folder in parents(path))
        }
        # git refuses to look beyond a symlink, and `./` keeps it from reading a leading colon as syntax.
        new = (path for path in paths - nested - head.keys() if not any(map(self._is_symlink, parents(path))))
        asked = os.fsencode("".join(f"./{path}\0" for path in new))
        ignored = {path[2:] for path in self._git.ask("check-ignore", "-z", "--stdin", given=asked).split("\0") if path}
        kept = tuple(
            Kept(
                path=shown(path.removeprefix(self._prefix)),
                reason="ignored" if path in ignored else "nested-repository",
            )
            for path in sorted(nested | ignored)
        )
        from_top = (replace(edit, path=self._prefix + edit.path) for edit in edits)
        return [edit for edit in from_top if edit.path not in nested and edit.path not in ignored], kept

    def _is_symlink(self, path: str) -> bool:
        return (self._top / path).is_symlink()

    def _as_git_stores_it(self, edit: Edit, head: Mapping[str, Entry]) -> Edit:
        """Our checkpoints hold the bytes on disk. git holds them after its filters, such as CRLF to LF."""

        def convert(entry: Entry | None, filtered_as: str) -> Entry | None:
            if entry is None:
                return None
            is_link = entry.mode == SYMLINK
            blob = self._git.write(self._store.read(entry.id), filtered_as="" if is_link else filtered_as)
            return Entry(blob, entry.mode if is_link or self._has_modes else FILE)

        old, in_head = convert(edit.old, edit.path), head.get(edit.path)
        if edit.old and old and in_head and old.id not in (in_head.id, edit.old.id):
            committed = self._git.read(in_head.id)
            if b"\r\n" in committed and b"\r\n" not in self._git.read(old.id):  # git leaves such a file's CRLFs alone
                return replace(edit, old=convert(edit.old, ""), new=convert(edit.new, ""))
        return replace(edit, old=old, new=convert(edit.new, edit.path))

    def _apply(self, edits: Iterable[Edit], onto: Mapping[str, Entry]) -> tuple[dict[str, Entry | None], set[str]]:
        """The entries that change, and the paths in conflict."""
        result: dict[str, Entry | None] = {}
        conflicts = set()
        for edit in edits:
            current = result.get(edit.path, onto.get(edit.path))
            try:
                result[edit.path] = merge_entries(self._git, edit.old, current, edit.new, self._on_disk(edit.path))
            except Conflict:
                conflicts.add(edit.path)
        changes = {path: entry for path, entry in result.items() if entry != onto.get(path)}
        # One name cannot be both a file and a folder, and git would settle that by dropping the other without a word.
        if added := {path for path, entry in changes.items() if entry and path not in onto}:
            remaining = added | {path for path in onto if changes.get(path, True)}
            folders = {folder for path in remaining for folder in parents(path)}
            conflicts |= {path for path in added if path in folders or remaining.intersection(parents(path))}
        return changes, conflicts

    def _on_disk(self, path: str) -> bytes:
        """The working file, with both kinds of line ending. It gives the order of lines committed out of order."""
        entry = self._files.read(path.removeprefix(self._prefix))
        content = self._store.read(entry.id) if entry else b""
        return content + b"\n" + content.replace(b"\r\n", b"\n") if b"\r\n" in content else content

    def _require_room_in_index(self, edits: Sequence[Edit]) -> None:
        _, conflicts = self._apply(edits, self._git.index())
        if files := sorted(shown(path.removeprefix(self._prefix)) for path in conflicts):
            message = f"what is staged in {listed(files)} overlaps this todo's changes; commit or unstage that first"
            raise Refusal("conflict", message, files=tuple(files))
        if not self._index_is_free():
            raise Refusal("commit-failed", f"another git command holds {self._git_folder / 'index.lock'}")

    def _commit(self, parent: str, changes: Mapping[str, Entry | None], message: str, reflog_mark: str) -> None:
        with tempfile.TemporaryDirectory(prefix="dsh-queue-") as folder:
            index = os.path.join(folder, "index")
            with suppress(FileNotFoundError):  # with its record of file times, git need not read every file again
                shutil.copy2(self._git_folder / "index", index)
            variables = {"GIT_INDEX_FILE": index, "GIT_REFLOG_ACTION": reflog_mark}
            self._git.run("read-tree", *(("--reset", parent) if parent else ("--empty",)), variables=variables)
            self._git.update_index(changes, **variables)
            if self._git.ask("rev-parse", "--quiet", "--verify", "HEAD") != parent:  # ours would revert that commit
                raise Refusal("commit-failed", "another commit was made at the same moment; try again")
            arguments = ("commit", "--quiet", "--cleanup=whitespace", "--file=-")
            self._git.run(*arguments, given=message.encode(), variables=variables)

    def _update_index(self, edits: Sequence[Edit], in_parent: Mapping[str, Entry], made: str) -> None:
        """Files with nothing staged follow the commit, which a hook may have added to. The rest get the edits."""
        committed, staged = self._git.entries_of(made), self._git.index()
        changed = {path for path in in_parent.keys() | committed.keys() if in_parent.get(path) != committed.get(path)}
        behind = {path for path in changed if staged.get(path) != committed.get(path)}
        entries = {path: committed.get(path) for path in behind if staged.get(path) == in_parent.get(path)}
        entries |= self._apply((edit for edit in edits if edit.path in behind and edit.path not in entries), staged)[0]
        self._index_is_free()
        try:
            self._git.update_index(entries)
        except Refusal as refusal:
            advice = "so git shows its changes reversed as staged; `git reset` on its files mends that"
            message = f"commit {made[:10]} was made, but the index could not be updated, {advice}. {refusal.message}"
            raise Refusal("commit-failed", message, output=refusal.output) from None

    def _index_is_free(self) -> bool:
        deadline = time.monotonic() + INDEX_LOCK_SECONDS
        while (is_locked := (self._git_folder / "index.lock").exists()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return not is_locked
