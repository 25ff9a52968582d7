"""Directories, a checkpoint store and git commits, all in memory. Planning, merging and writing are the product's."""

import hashlib
import json
from collections import defaultdict

import trio

from dsh_queue.actors.checkpoints.committing import Committed
from dsh_queue.actors.checkpoints.disk import Checkpoint
from dsh_queue.actors.checkpoints.entries import Edit, Entry
from dsh_queue.actors.checkpoints.merge import Conflict, merge_entries
from dsh_queue.actors.checkpoints.undoing import InTheWay


class Killed(BaseException):
    pass


class SimulatedDisk:
    stored_bytes = times_edited = 0

    def __init__(self, machine):
        self._machine, self._blobs = machine, {}
        self.directories = defaultdict(dict)
        """The bytes of each file, by directory and path."""
        self.heads = defaultdict(dict)
        self.commits = {}
        """By operation: the message and the edits."""
        self.before_write = lambda directory: None
        """Called before the product writes a file or commits. It raises `Killed` if it has killed the service."""

    def append(self, directory, path, text):
        """The simulated model's `write` appends, so that todos meet in one file."""
        files = self.directories[directory]
        files[path] = files.get(path, b"") + text.removesuffix("\n").encode() + b"\n"

    async def in_thread(self, work):
        try:
            return await self._machine.in_thread(work)
        except Killed:
            await trio.sleep_forever()

    def read(self, blob):
        return self._blobs[blob]

    def write(self, content):
        self._blobs[blob := hashlib.sha1(content).hexdigest()] = content
        return blob

    def snapshot(self, directory, *, even_if_full):
        tree = {path: self.write(content) for path, content in self.directories[directory].items()}
        return Checkpoint(self.write(json.dumps(tree, sort_keys=True).encode()))

    def changes(self, before, after):
        old, new = (
            {path: Entry(blob) for path, blob in json.loads(self.read(tree)).items()} for tree in (before, after)
        )
        return (
            Edit(path, old.get(path), new.get(path)) for path in sorted(old | new) if old.get(path) != new.get(path)
        )

    def has_folder(self, tree, path):
        return True

    def renames(self, deleted, added):
        return {}

    def files(self, directory):
        self.times_edited += 1
        return _Files(self, directory)

    def place_in_repository(self, directory):
        return ""

    def commit(self, directory, wanted):
        edits, message, operation_id = wanted.edits, wanted.message, wanted.operation_id
        if operation_id not in self.commits:
            head = dict(self.heads[directory])
            for edit in edits:
                try:
                    head[edit.path] = merge_entries(self, edit.old, head.get(edit.path), edit.new)
                except Conflict:
                    raise InTheWay([edit.path]) from None
            self.heads[directory], self.commits[operation_id] = head, (message, edits)
        self.before_write(directory)  # the index is written after the commit has been made
        return Committed(f"commit-{operation_id}")


class _Files:
    def __init__(self, disk, directory):
        self._disk, self._directory, self._files = disk, directory, disk.directories[directory]

    def read(self, path):
        return Entry(self._disk.write(self._files[path])) if path in self._files else None

    def in_the_way(self, path):
        return set()

    def write(self, path, entry):
        self._disk.before_write(self._directory)
        if entry:
            self._files[path] = self._disk.read(entry.id)
        else:
            del self._files[path]

    def remove_if_empty(self, folder):
        pass
