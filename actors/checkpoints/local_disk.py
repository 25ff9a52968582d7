"""The real `Disk`: this computer's directories, and the store in the board's home."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import pygit2
import trio

from dsh_queue.actors.checkpoints import limits
from dsh_queue.actors.checkpoints.committing import Committed, Committer, ToCommit
from dsh_queue.actors.checkpoints.disk import Checkpoint, Needed
from dsh_queue.actors.checkpoints.entries import EditList, Missing
from dsh_queue.actors.checkpoints.files import Files, LocalFiles
from dsh_queue.actors.checkpoints.git_program import LOOK_SECONDS, Git
from dsh_queue.actors.checkpoints.objects import Objects
from dsh_queue.actors.checkpoints.repository import Repository, working_tree_of
from dsh_queue.actors.checkpoints.scan import CLOCK_TICK_NS, Listing, NoCheckpoint, Scan
from dsh_queue.actors.checkpoints.snapshot import store_folder
from dsh_queue.actors.rules.checkpoints import Commit
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.refusal import Refusal

T = TypeVar("T")

log = logging.getLogger(__name__)

STORE_FOLDER = "checkpoints"
THREADS = 16
"""Apart from trio's own, so that slow snapshots or hooks cannot keep the board from being saved."""
REMEMBERED_FILES = 600_000
REMEMBERED_DIRECTORIES = 256
GRACE_SECONDS = 600
"""A sweep spares what this process wrote so recently: it may be on its way into a round or a plan."""


class LocalDisk:
    def __init__(self, board_home: Path) -> None:
        self._board_home = os.path.realpath(board_home)
        self._objects = objects = Objects(Path(self._board_home, STORE_FOLDER))
        self.read, self.write, self.changes = objects.read, objects.write, objects.changes
        self.has_folder, self.renames = objects.has_folder, objects.renames
        self.stored_bytes = 0
        """As of the latest sweep."""
        self.times_edited = self._written_at_sweep = 0
        self._may_be_full = trio.lowlevel.ParkingLot()
        self._opened_at = time.time()
        self._threads = trio.CapacityLimiter(THREADS)
        self._lock = threading.Lock()
        self._latest: dict[str, tuple[Listing, int]] = {}
        """The latest scan of each directory and its number of files, least recent first."""
        self._committing: dict[str, threading.Lock] = {}
        """By working tree: two of its folders have leases of their own, but one HEAD and one index."""
        self._began: list[float] = []
        """When each piece of work that is in a thread now began."""

    async def in_thread(self, work: Callable[[], T]) -> T:
        self._began.append(began := time.time())
        try:
            return await trio.to_thread.run_sync(work, limiter=self._threads)
        finally:
            self._began.remove(began)
            written = self._objects.bytes_written - self._written_at_sweep
            if written > max(limits.STORE_BYTES - self.stored_bytes, limits.STORE_BYTES // 100):
                self._may_be_full.unpark()

    async def until_it_may_be_full(self) -> None:
        await self._may_be_full.park()

    def snapshot(self, directory: str, *, even_if_full: bool) -> Checkpoint:
        directory = os.path.realpath(directory)  # it may have been moved since, and a link left in its place
        if _is_too_broad(directory, self._board_home):
            raise NoCheckpoint("home")
        if self.stored_bytes >= limits.STORE_BYTES and not even_if_full:
            raise NoCheckpoint("store-full")
        try:
            self._objects.open()
            previous, _ = self._latest.get(directory, (None, 0))
            previous = previous if previous and self._objects.has(previous.tree) else None
            scan = Scan(directory, self._board_home, _check_cancelled)
            listing = scan.run(previous)
            tree = store_folder(self._objects, directory, listing, previous, _check_cancelled)
        except (OSError, pygit2.GitError, Missing, RecursionError) as error:
            log.error("could not take a checkpoint of %s: %r", directory, error)
            self._remember(directory, None)
            raise NoCheckpoint("failed") from error
        self._remember(directory, (listing, scan.files))
        return Checkpoint(tree, scan.repository.head())

    def files(self, directory: str) -> Files:
        if not os.path.isdir(directory):  # every file would seem to be gone already, and a reject to have succeeded
            advice = "put it back, or make it again if the todo deleted it"
            raise Refusal("no-directory", f"{directory} does not exist; {advice}")
        self.times_edited += 1
        return LocalFiles(os.path.realpath(directory), self)

    def place_in_repository(self, directory: str) -> str | None:
        found = working_tree_of(directory)
        return found[1] if found else None

    def commits_since(self, directory: str, head: str, moment: Millis) -> tuple[Commit, ...]:
        found = working_tree_of(directory)
        return Repository(found[0]).commits_since(head, moment) if found else ()

    def commit(self, directory: str, wanted: ToCommit) -> Committed:
        files, found = self.files(directory), working_tree_of(directory)
        if found is None:
            raise Refusal("no-repository", f"{directory} is not in a git repository")
        top, prefix = found
        turn = self._committing.setdefault(top, threading.Lock())
        while not turn.acquire(timeout=LOOK_SECONDS):
            _check_cancelled()
        try:
            return Committer(Git(top, _check_cancelled), top, prefix, self, files).commit(wanted)
        finally:
            turn.release()

    def sweep(self, needed: Needed) -> None:
        """Delete what nothing needs, and what a kill left. Past four fifths of the limit, old accepted todos go too."""
        objects, self._written_at_sweep = self._objects, self._objects.bytes_written
        unused_since = max(min([time.time(), *self._began]) - GRACE_SECONDS, self._opened_at - CLOCK_TICK_NS / 1e9)
        files = list(objects.files())
        sizes = {object_id: size for object_id, _, size in files}
        with self._lock:
            remembered = [listing.tree for listing, _ in self._latest.values()]
        keep = set(self._in_edit_lists(needed))
        for tree in (*needed.trees, *remembered):
            _check_cancelled()
            keep |= objects.reachable(tree, keep)
        room = limits.STORE_BYTES * 4 // 5 - sum(sizes.get(object_id, 0) for object_id in keep)
        for before, after in needed.while_there_is_room:
            _check_cancelled()
            more = objects.reachable(before, keep) | objects.reachable(after, keep)
            if (room := room - sum(sizes.get(object_id, 0) for object_id in more)) < 0:
                break
            keep |= more
        spared = (size for object_id, path, size in files if object_id in keep or not objects.free(path, unused_since))
        self.stored_bytes = sum(spared)

    def _in_edit_lists(self, needed: Needed) -> Iterator[str]:
        for blob in needed.edit_lists:
            yield blob
            with suppress(Missing):
                edits = EditList.load(self, blob).edits
                yield from (side.id for edit in edits for side in (edit.old, edit.new) if side)

    def _remember(self, directory: str, scanned: tuple[Listing, int] | None) -> None:
        with self._lock:
            latest = self._latest
            latest.pop(directory, None)
            if scanned:
                latest[directory] = scanned
            while len(latest) > REMEMBERED_DIRECTORIES or sum(files for _, files in latest.values()) > REMEMBERED_FILES:
                del latest[next(iter(latest))]


def _is_too_broad(directory: str, board_home: str) -> bool:
    user_home = Path(os.path.realpath(os.path.expanduser("~")))
    return directory == board_home or user_home.is_relative_to(directory) or Path(directory).parent == Path(directory)


def _check_cancelled() -> None:
    trio.from_thread.check_cancelled()
