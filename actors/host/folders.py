"""Completing a half-typed path with the folders on this computer. Everything here blocks, so call it in a thread."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

MOST_OFFERED = 200
MOST_READ = 20_000
"""Of one folder's entries, so that a folder with millions of files does not keep the user waiting."""


def completions(typed: str, real_path: Callable[[str], str]) -> tuple[str, ...]:
    """The real paths of the folders that `typed` could go on to name. Hidden ones need their dot typed."""
    # "~" alone names the home folder. It is not the start of a name.
    parent, start = (typed, "") if typed == "~" else os.path.split(typed)
    found: list[str] = []
    with suppress(OSError), os.scandir(real_path(parent)) as entries:
        found += (entry.path for entry in islice(entries, MOST_READ) if _fits(entry, start))
    real = map(real_path, sorted(found, key=str.casefold)[:MOST_OFFERED])
    # A name that is not UTF-8 could not be sent, nor used for a todo.
    return tuple(dict.fromkeys(path for path in real if path.encode(errors="replace").decode() == path))


def _fits(entry: os.DirEntry[str], start: str) -> bool:
    is_hidden = entry.name.startswith(".") and not start
    return not is_hidden and entry.name.casefold().startswith(start.casefold()) and os.path.isdir(entry)
