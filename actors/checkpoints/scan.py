"""Listing a directory without reading its files, so that it can be measured before anything is copied."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from dsh_queue.actors.checkpoints import limits
from dsh_queue.actors.checkpoints.entries import parents
from dsh_queue.actors.checkpoints.repository import IgnoreRules, Repository, working_tree_of
from dsh_queue.actors.rules.checkpoints import Partial

CLOCK_TICK_NS = 2 * 10**9
"""On the coarsest file systems, a file can change twice within this time and keep its modification time."""


class NoCheckpoint(Exception):
    def __init__(self, reason: Partial) -> None:
        self.reason: Partial = reason


@dataclass(slots=True)
class Listing:
    """One folder. The names of subfolders end in a slash."""

    stamps: dict[str, int]
    """For each name, a number that changes whenever the file does. It is 0 for a folder."""
    rules: IgnoreRules
    matched: set[str]
    """The names that an ignore rule matches."""
    ignored: set[str] = field(default_factory=set)
    """Those of them that git does not track."""
    unseen: set[str] = field(default_factory=set)
    """Ignored or unreadable folders, and the untracked files of an ignored folder that also holds tracked ones."""
    folders: dict[str, "Listing"] = field(default_factory=dict)
    tree: str = ""
    """Set once the folder has been stored."""


@dataclass(frozen=True, slots=True)
class _Place:
    path: str
    repository: Repository
    inside: str
    """The path from the top of the repository: empty, or ending in a slash."""
    rules: IgnoreRules
    is_ignored: bool = False


class Scan:
    def __init__(self, directory: str, board_home: str, check_cancelled: Callable[[], None]) -> None:
        self.files = self.bytes = 0
        self._board_home, self._check_cancelled = board_home, check_cancelled
        self._began = time.time_ns()
        self._start = _starting_place(directory)
        self.repository = self._start.repository

    def run(self, previous: Listing | None) -> Listing:
        """Raises `NoCheckpoint`, and `OSError` if the directory cannot be read."""
        try:
            return self._list(self._start, previous)
        except FileNotFoundError:
            return Listing({}, IgnoreRules(), set())

    def _list(self, place: _Place, previous: Listing | None) -> Listing:
        stamps = self._stamps(place.path)
        git_folder = {name for name in (".git", ".git/") if stamps.pop(name, None) is not None}
        if git_folder and place is not self._start:
            nested = Repository(place.path)
            place = _Place(place.path, nested, "", nested.rules())
        rules = place.rules
        if ".gitignore" in stamps:
            rules = rules.with_file(place.inside, os.path.join(place.path, ".gitignore"))
        listing = Listing(stamps, rules, _matched(place, rules, stamps, previous))
        listing.ignored = {
            name
            for name in (stamps if place.is_ignored else listing.matched)
            if not place.repository.tracks(place.inside + name)
        }
        listing.unseen = {name for name in listing.ignored if place.is_ignored or name.endswith("/")}
        for name in [name for name, stamp in stamps.items() if not stamp and name not in listing.unseen]:
            path, is_ignored = os.path.join(place.path, name[:-1]), place.is_ignored or name in listing.matched
            if path == self._board_home:
                listing.unseen.add(name)
                continue
            try:
                inner = _Place(path, place.repository, place.inside + name, rules, is_ignored)
                listing.folders[name] = self._list(inner, previous.folders.get(name) if previous else None)
            except OSError:
                listing.unseen.add(name)
        return listing

    def _stamps(self, path: str) -> dict[str, int]:
        """This loop runs once for every file in every checkpoint, so it is kept bare."""
        self._check_cancelled()
        stamps: dict[str, int] = {}
        settled, largest, total = self._began - CLOCK_TICK_NS, limits.FILE_BYTES, 0
        with os.scandir(path) as found:
            for item in found:
                if item.is_dir(follow_symlinks=False):
                    stamps[item.name + "/"] = 0
                    continue
                try:
                    status = item.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                size, modified, changed = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                if modified < settled and changed < settled:
                    stamps[item.name] = hash((size, modified, changed, status.st_ino, status.st_mode)) or 1
                else:  # its times prove nothing yet, so this stamp matches no other scan's
                    stamps[item.name] = self._began
                if size <= largest:
                    total += size
        self.files, self.bytes = self.files + len(stamps), self.bytes + total
        if self.files > limits.FILES:
            raise NoCheckpoint("too-many-files")
        if self.bytes > limits.DIRECTORY_BYTES:
            raise NoCheckpoint("too-many-bytes")
        return stamps


def _matched(place: _Place, rules: IgnoreRules, stamps: dict[str, int], previous: Listing | None) -> set[str]:
    """Matching is slow, so the previous scan's answers are kept for as long as the rules stay the same."""
    if not rules.files:
        return set()
    if previous and previous.rules == rules:
        new_names = stamps.keys() - previous.stamps.keys()
        return (previous.matched & stamps.keys()) | {name for name in new_names if rules.match(place.inside + name)}
    return {name for name in stamps if rules.match(place.inside + name)}


def _starting_place(directory: str) -> _Place:
    top, inside = working_tree_of(directory) or (directory, "")
    repository = Repository(top)
    rules, outer = repository.rules(), ""
    for folder in (f"{parent}/" for parent in parents(inside)):
        rules = rules.with_file(outer, os.path.join(top, outer, ".gitignore"))
        if rules.match(folder):  # the repository leaves this whole directory out, so its rules say nothing about it
            return _Place(directory, Repository(directory), "", IgnoreRules())
        outer = folder
    return _Place(directory, repository, inside, rules)
