"""All that checkpoints need of the file system and of git. The simulation supplies one that is in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from dsh_queue.actors.checkpoints.committing import Committed, ToCommit
from dsh_queue.actors.checkpoints.entries import Blobs, Edit
from dsh_queue.actors.checkpoints.files import Files
from dsh_queue.actors.rules.checkpoints import Commit
from dsh_queue.actors.rules.record import Millis

T = TypeVar("T")


@dataclass(frozen=True)
class Checkpoint:
    tree: str
    head: str = ""
    """The commit that was checked out, if any."""


@dataclass(frozen=True)
class Needed:
    """What todos need of the store."""

    trees: Iterable[str]
    edit_lists: Iterable[str]
    while_there_is_room: Iterable[tuple[str, str]]
    """The two trees of each round of accepted todos, newest first."""


class Disk(Blobs, Protocol):
    """Every method but `in_thread` may block, and is called from within it."""

    stored_bytes: int
    times_edited: int
    """Rises whenever any directory is opened with `files`, and so may be about to be written to."""

    async def in_thread(self, work: Callable[[], T]) -> T:
        """If cancelled, a snapshot, a sweep or a git command stops early. Anything else runs to its end."""

    def snapshot(self, directory: str, *, even_if_full: bool) -> Checkpoint:
        """Raises `NoCheckpoint`."""

    def changes(self, before: str, after: str) -> Iterator[Edit]: ...

    def has_folder(self, tree: str, path: str) -> bool: ...

    def renames(self, deleted: Sequence[str], added: Sequence[str]) -> dict[int, int]: ...

    def files(self, directory: str) -> Files:
        """Raises `Refusal` if the directory is gone."""

    def place_in_repository(self, directory: str) -> str | None:
        """The path from the top of its git working tree: empty, or ending in a slash. None outside git."""

    def commits_since(self, directory: str, head: str, moment: Millis) -> tuple[Commit, ...]: ...

    def commit(self, directory: str, wanted: ToCommit) -> Committed:
        """Raises `InTheWay` and `Refusal`."""
