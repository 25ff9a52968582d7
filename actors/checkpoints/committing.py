"""One git commit that holds a todo's edits and nothing else.

The edits are merged into HEAD's files in a temporary index, which the real `git commit` then commits. Afterwards the
user's own index gets the same edits, so that what they had staged is still exactly what is staged. The working tree is
never written.
"""

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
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
class ModelsCommit:
    """The latest commit that was made during one of a todo's rounds."""

    hash: str
    edits: Sequence[Edit]
    """Of the rounds up to that one. The commit may hold all of them, some, or an earlier version."""
    order: int
    """That of the edits of its own round."""
    heads: Sequence[str]
    """The commits at which those rounds began."""


@dataclass(frozen=True)
class ToCommit:
    operation_id: str
    message: str
    edits: Sequence[Edit]
    """Those that follow `by_the_model`, if there is one."""
    by_the_model: ModelsCommit | None = None
    beneath: Sequence[Edit] = ()
    """The edits of uncommitted todos that it built on. If HEAD still lacks one, that must be committed first."""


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

    def commit(self, wanted: ToCommit) -> Committed:
        """Calling this again with the same id, after a kill, makes no second commit. Raises `InTheWay`, `Refusal`."""
        git, reflog_mark = self._git, f"commit (dsh-queue {wanted.operation_id})"
        with self._scratch_folder(wanted.operation_id) as scratch:
            made = self._find(reflog_mark)
            if not made:
                self._require_nothing_under_way()
            parent = git.ask("rev-parse", "--quiet", "--verify", f"{made}^" if made else "HEAD")
            in_parent = git.entries_of(parent)
            edits, kept = self._left_by_the_model(wanted.by_the_model, parent, in_parent)
            later, also_kept = self._committable(wanted.edits, in_parent)
            edits, kept = edits + later, tuple(dict.fromkeys(kept + also_kept))
            if not made:
                changes, conflicts = self._apply(edits, in_parent)
                not_in_head, _ = self._apply(self._committable(wanted.beneath, in_parent)[0], in_parent)
                if conflicts := conflicts | {edit.path for edit in edits if edit.path in not_in_head}:
                    raise InTheWay(path.removeprefix(self._prefix) for path in conflicts)
                if not changes:
                    return Committed("", kept)
                self._require_room_in_index([edit for edit in edits if edit.path in changes])
                self._commit(scratch, parent, changes, wanted.message, reflog_mark)
                made = self._find(reflog_mark) or git.ask("rev-parse", "HEAD")
            self._update_index(edits, in_parent, made)
            return Committed(made, kept)

    @contextmanager
    def _scratch_folder(self, operation_id: str) -> Iterator[Path]:
        """If it is already there we were killed, and the `git commit` from then may still be running its hooks."""
        folder = self._git_folder / f"dsh-queue-{operation_id}"
        if folder.exists():
            self._git.wait_for_command_with(f"--file={folder / 'message'}")
            shutil.rmtree(folder)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _find(self, reflog_mark: str) -> str:
        if not self._git.ask("rev-parse", "--quiet", "--verify", "HEAD"):
            return ""
        reflog = self._git.ask("log", "--walk-reflogs", "--no-show-signature", "-n", "200", "--format=%H %gs")
        return next((line.split()[0] for line in reversed(reflog.split("\n")) if reflog_mark in line), "")

    def _require_nothing_under_way(self) -> None:
        for name, activity in _UNDER_WAY.items():
            if (self._git_folder / name).exists():
                raise Refusal("wrong-state", f"a {activity} is under way in the repository; finish or abort it first")

    def _left_by_the_model(
        self, commit: ModelsCommit | None, parent: str, head: Mapping[str, Entry]
    ) -> tuple[list[Edit], tuple[Kept, ...]]:
        """What its commit lacks. Merging the whole edit would clash with any other version of the same lines."""
        edits, kept = self._committable(commit.edits if commit else (), head)
        if not (commit and self._git.descends_from(parent, commit.hash)):
            return edits, kept
        committed = self._git.entries_of(commit.hash)
        at_the_start = [self._git.entries_of(each) for each in commit.heads if self._git.descends_from(parent, each)]
        last, left = {edit.path: edit for edit in edits}, []
        for edit in edits:
            in_commit = committed.get(edit.path)
            if last[edit.path].new != in_commit:
                # The file can be taken as it is only if it held nobody else's uncommitted lines.
                is_all_its_own = edit.order == commit.order and any(edit.old == s.get(edit.path) for s in at_the_start)
                left.append(replace(edit, old=in_commit) if is_all_its_own else edit)
        return left, kept

    def _committable(self, edits: Sequence[Edit], head: Mapping[str, Entry]) -> tuple[list[Edit], tuple[Kept, ...]]:
        """As git stores them, with paths from the top. A file may have come under an ignore rule since its round."""
        if not edits:
            return [], ()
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
        left_out = nested | ignored
        return [self._as_git_stores_it(edit, head) for edit in from_top if edit.path not in left_out], kept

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

    def _staged(self, edits: Sequence[Edit]) -> dict[str, Entry]:
        """The index, without what `git mv` or `git add -N` put there for the todo's new files, which is no work."""
        added = {edit.path for edit in edits if not edit.old}
        stand_ins = {edit.old.id for edit in edits if edit.old and not edit.new} | {self._git.empty_blob()}
        index = self._git.index()
        return {path: entry for path, entry in index.items() if not (path in added and entry.id in stand_ins)}

    def _require_room_in_index(self, edits: Sequence[Edit]) -> None:
        _, conflicts = self._apply(edits, self._staged(edits))
        if files := sorted(shown(path.removeprefix(self._prefix)) for path in conflicts):
            message = f"what is staged in {listed(files)} overlaps this todo's changes; commit or unstage that first"
            raise Refusal("conflict", message, files=tuple(files))
        if not self._index_is_free():
            raise Refusal("commit-failed", f"another git command holds {self._git_folder / 'index.lock'}")

    def _commit(
        self, scratch: Path, parent: str, changes: Mapping[str, Entry | None], message: str, reflog_mark: str
    ) -> None:
        with suppress(FileNotFoundError):  # with its record of file times, git need not read every file again
            shutil.copy2(self._git_folder / "index", scratch / "index")
        (scratch / "message").write_bytes(message.encode())
        variables = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_REFLOG_ACTION": reflog_mark}
        self._git.run("read-tree", *(("--reset", parent) if parent else ("--empty",)), variables=variables)
        self._git.update_index(changes, **variables)
        if self._git.ask("rev-parse", "--quiet", "--verify", "HEAD") != parent:  # ours would revert that commit
            raise Refusal("commit-failed", "another commit was made at the same moment; try again")
        self._git.run("commit", "--quiet", "--cleanup=whitespace", f"--file={scratch / 'message'}", variables=variables)

    def _update_index(self, edits: Sequence[Edit], in_parent: Mapping[str, Entry], made: str) -> None:
        """Files with nothing staged follow the commit, which a hook may have added to. The rest get the edits."""
        committed, staged = self._git.entries_of(made), self._staged(edits)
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
