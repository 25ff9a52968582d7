"""Reading the user's git repository: its ignore rules, which files it tracks, and its commits. Nothing here writes."""

import os
import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from pathlib import Path

import pygit2
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern
from pygit2.enums import RepositoryOpenFlag, SortMode

from dsh_queue.actors.checkpoints import limits
from dsh_queue.actors.rules.checkpoints import Commit
from dsh_queue.actors.rules.record import Millis

_UNREADABLE = (pygit2.GitError, KeyError, ValueError, OSError)
"""libgit2 cannot read every repository that git can. Such a directory is treated like one outside git."""


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    """The ignore files that apply in a folder, innermost first: each one's folder in the repository, and its text."""

    files: tuple[tuple[str, str], ...] = ()

    def with_file(self, folder: str, file: str | Path) -> "IgnoreRules":
        with suppress(OSError):
            if os.path.isfile(file):  # opening a FIFO would block
                return IgnoreRules(((folder, Path(file).read_text("utf-8-sig", "surrogateescape")), *self.files))
        return self

    def match(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        verdicts = (_compile(text).check_file(path[len(folder) :]).include for folder, text in self.files)
        return next((verdict for verdict in verdicts if verdict is not None), False)


@lru_cache(maxsize=256)
def _compile(text: str) -> GitIgnoreSpec:
    patterns: list[GitIgnoreSpecPattern] = []
    for line in text.split("\n"):
        with suppress(ValueError, re.error):  # git also passes over a malformed pattern
            # To git, `logs/**` is what is inside the folder. pathspec would match the folder itself too.
            patterns += GitIgnoreSpec.from_lines([line + "/*" if line.endswith("/**") else line]).patterns
    return GitIgnoreSpec(patterns)


class Repository:
    """The repository whose working tree starts at `root`. If there is none, it ignores and tracks nothing."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._git: pygit2.Repository | None = None
        with suppress(*_UNREADABLE):
            if os.path.lexists(os.path.join(root, ".git")):
                self._git = pygit2.Repository(root, RepositoryOpenFlag.NO_SEARCH)

    def rules(self) -> IgnoreRules:
        """Those that come from outside the working tree."""
        if self._git is None:
            return IgnoreRules()
        personal = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
        with suppress(*_UNREADABLE):
            personal = self._git.config["core.excludesFile"] or personal
        shared = Path(self._git.path)
        with suppress(OSError):  # only a linked worktree has this file
            shared /= os.fsdecode((shared / "commondir").read_bytes().strip())
        return IgnoreRules().with_file("", os.path.expanduser(personal)).with_file("", shared / "info" / "exclude")

    def tracks(self, path: str) -> bool:
        """Whether a file is in the index. For a folder, which ends in a slash: a file in it, or it as a submodule."""
        index = self._index
        if path.removesuffix("/") in index:
            return True
        at = bisect_left(range(len(index)), os.fsencode(path), key=lambda number: os.fsencode(index[number].path))
        return path.endswith("/") and at < len(index) and os.fspath(index[at].path).startswith(path)

    def head(self) -> str:
        with suppress(*_UNREADABLE):
            return str(self._git.head.target) if self._git else ""
        return ""

    def commits_since(self, head: str, moment: Millis) -> tuple[Commit, ...]:
        """Those made since `moment` on top of `head`, oldest first."""
        with suppress(*_UNREADABLE):
            if self._git and (latest := self.head()) not in ("", head):
                walk = self._git.walk(latest, SortMode.TOPOLOGICAL)
                if head:
                    walk.hide(head)
                made = takewhile(lambda commit: commit.commit_time >= moment // 1000, walk)
                return tuple(map(_summary, islice(made, limits.LISTED_COMMITS)))[::-1]
        return ()

    @cached_property
    def _index(self) -> pygit2.Index:
        with suppress(*_UNREADABLE):
            if self._git:
                return pygit2.Index(os.path.join(self._git.path, "index"))
        return pygit2.Index()


def _summary(commit: pygit2.Commit) -> Commit:
    return Commit(hash=str(commit.id), subject=commit.raw_message.decode(errors="replace").partition("\n")[0][:500])


def working_tree_of(directory: str) -> tuple[str, str] | None:
    """The top of the git working tree that a directory is in, and the path from there: empty, or ending in a slash."""
    real = Path(os.path.realpath(directory))
    for top in (real, *real.parents):
        if os.path.lexists(top / ".git"):
            return str(top), "".join(f"{part}/" for part in real.relative_to(top).parts)
    return None
