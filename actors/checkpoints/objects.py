"""The private git object store. One store serves every directory, so a file that several hold is kept once.

Objects are written from bytes, so none of the user's filters, attributes or hooks apply. They stay loose: there is no
repacking to be interrupted, and freeing an object is deleting its file.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args
from urllib.parse import quote_from_bytes, unquote_to_bytes

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, FileMode

from dsh_queue.actors.checkpoints.entries import FILE, FOLDER, Edit, Entry, Missing, NotStored

_NOT_STORED: tuple[NotStored, ...] = get_args(NotStored)

# libgit2 would keep up to 256 MB of trees in memory, and go on finding those that have been freed.
pygit2.settings.enable_caching(False)


class Objects:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes_written = 0
        """Before compression, and counting objects that were already there."""
        self._opened: pygit2.Repository | None = None
        self._lock = threading.RLock()
        """Writing an object that exists only renews its modification time. `free` must not delete it in between."""

    @property
    def _repository(self) -> pygit2.Repository:
        return self._opened or self.open()

    def open(self) -> pygit2.Repository:
        """Make the store if it is not there, as when the user has deleted it to free space."""
        with self._lock:
            if self._opened is None or not (self.path / "objects").is_dir():
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                for left_by_a_kill in self.path.glob("*.lock"):
                    left_by_a_kill.unlink()
                self._opened = pygit2.init_repository(self.path, bare=True)
            return self._opened

    def read(self, blob: str) -> bytes:
        return self._object(blob).read_raw()

    def write(self, content: bytes) -> str:
        with self._lock:
            self.bytes_written += len(content)
            return self._intact(lambda: self._repository.create_blob(content))

    def has(self, object_id: str) -> bool:
        return object_id in self._repository

    def read_tree(self, tree: str) -> dict[str, Entry]:
        return dict(map(_decode, self._tree(tree))) if tree else {}

    def write_tree(self, entries: Mapping[str, Entry]) -> str:
        builder = self._repository.TreeBuilder()
        for name, entry in entries.items():
            builder.insert(_encode(name, entry), entry.id, FileMode(entry.mode))
        with self._lock:
            return self._intact(builder.write)

    def _intact(self, write: Callable[[], pygit2.Oid]) -> str:
        """A power cut can leave an object's file empty, and libgit2 would take that for a copy of the content."""
        object_id = str(write())
        path = os.path.join(self.path, "objects", object_id[:2], object_id[2:])
        with suppress(FileNotFoundError):  # the empty tree needs no file
            if os.stat(path).st_size == 0 and self.free(path, math.inf):
                write()
        return object_id

    def changes(self, before: str, after: str, prefix: str = "") -> Iterator[Edit]:
        """The files that differ between two trees. An empty id stands for an empty tree."""
        old_entries, new_entries = self.read_tree(before), self.read_tree(after)
        for name in sorted(old_entries.keys() | new_entries.keys()):
            old, new = old_entries.get(name), new_entries.get(name)
            # What comes into or goes out of sight because an ignore rule changed was neither added nor deleted.
            if old == new or (new and new.not_stored == "unseen") or (old and new and old.not_stored == "unseen"):
                continue
            (old_file, old_tree), (new_file, new_tree) = _file_or_tree(old), _file_or_tree(new)
            if old_file or new_file:
                yield Edit(prefix + name, old_file, new_file)
            if old_tree or new_tree:
                yield from self.changes(old_tree, new_tree, f"{prefix}{name}/")

    def has_folder(self, tree: str, path: str) -> bool:
        for name in path.split("/"):
            entry = self.read_tree(tree).get(name)
            if entry is None or entry.mode != FOLDER:
                return False
            tree = entry.id
        return True

    def renames(self, deleted: Sequence[str], added: Sequence[str]) -> dict[int, int]:
        """For each added blob that git takes for a renamed one, its index and the index of the deleted blob."""
        old, new = self._repository.TreeBuilder(), self._repository.TreeBuilder()
        for builder, letter, blobs in ((old, "d", deleted), (new, "a", added)):
            for index, blob in enumerate(blobs):
                builder.insert(f"{letter}{index:09}", blob, FileMode(FILE))
        diff = self._tree(str(old.write())).diff_to_tree(self._tree(str(new.write())))
        # Comparing contents holds the GIL, for a time that grows with the number of pairs.
        exact_only = DiffFind.FIND_EXACT_MATCH_ONLY if len(deleted) * len(added) > 40_000 else 0
        diff.find_similar(DiffFind.FIND_RENAMES | exact_only, rename_limit=len(deleted) + len(added))
        renamed = (delta for delta in diff.deltas if delta.status == DeltaStatus.RENAMED)
        return {int(delta.new_file.path[1:]): int(delta.old_file.path[1:]) for delta in renamed}

    def reachable(self, tree: str, known: set[str]) -> set[str]:
        """A tree and everything in it, leaving out what is `known`."""
        found: set[str] = set()
        waiting = [] if tree in known else [tree]
        while waiting:
            found.add(tree := waiting.pop())
            with suppress(Missing):
                for entry in self._tree(tree):
                    if (child := str(entry.id)) not in known and child not in found:
                        found.add(child)
                        waiting += [child] * (entry.filemode == FOLDER)
        return found

    def files(self) -> Iterator[tuple[str, str, int]]:
        """The id, path and size on disk of each object. A temporary file that a kill left has its name for an id."""
        for folder, _, names in os.walk(self.path / "objects"):
            for name in names:
                with suppress(FileNotFoundError):
                    status = os.stat(path := os.path.join(folder, name))
                    yield os.path.basename(folder) + name, path, getattr(status, "st_blocks", 0) * 512 or status.st_size

    def free(self, path: str, unused_since: float) -> bool:
        with self._lock, suppress(OSError):
            if os.stat(path).st_mtime < unused_since:
                os.chmod(path, 0o600)  # objects are read-only, and Windows will not delete a read-only file
                os.unlink(path)
                return True
        return False

    def _tree(self, tree: str) -> pygit2.Tree:
        return self._object(tree).peel(pygit2.Tree)

    def _object(self, object_id: str) -> pygit2.Object:
        try:
            return self._repository[object_id]
        except (KeyError, ValueError, OSError, pygit2.GitError) as error:
            raise Missing(object_id) from error


def _encode(name: str, entry: Entry) -> str:
    """A git tree has no room for the rest of an entry, so that goes in front of its name."""
    flags = f"{_NOT_STORED.index(entry.not_stored)}{entry.ignored:d}{entry.permissions:03o}"
    return flags + quote_from_bytes(os.fsencode(name))


def _decode(stored: pygit2.Object) -> tuple[str, Entry]:
    name = stored.name or ""
    entry = Entry(str(stored.id), int(stored.filemode), _NOT_STORED[int(name[0])], name[1] == "1", int(name[2:5], 8))
    return os.fsdecode(unquote_to_bytes(name[5:])), entry


def _file_or_tree(entry: Entry | None) -> tuple[Entry | None, str]:
    return (None, entry.id) if entry and entry.mode == FOLDER else (entry, "")
