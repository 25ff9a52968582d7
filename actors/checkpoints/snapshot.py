"""Copying a scanned directory into the store. Only files that have changed since the previous scan are read."""

import os
from collections.abc import Callable

from dsh_queue.actors.checkpoints.entries import FOLDER, Entry
from dsh_queue.actors.checkpoints.files import store_file
from dsh_queue.actors.checkpoints.objects import Objects
from dsh_queue.actors.checkpoints.scan import Listing


def store_folder(
    objects: Objects, path: str, listing: Listing, previous: Listing | None, check_cancelled: Callable[[], None]
) -> str:
    """Returns the folder's tree, which it also notes in `listing`."""
    earlier_folders = previous.folders if previous else {}
    for name, inner in listing.folders.items():
        store_folder(objects, os.path.join(path, name), inner, earlier_folders.get(name), check_cancelled)
    if previous and _contents(listing) == _contents(previous):
        listing.tree = previous.tree
        return listing.tree
    earlier = objects.read_tree(previous.tree) if previous else {}
    entries: dict[str, Entry] = {}
    for name, stamp in listing.stamps.items():
        is_ignored, known = name in listing.ignored, earlier.get(name)
        if name in listing.unseen:
            entries[name.removesuffix("/")] = Entry(objects.write(b""), not_stored="unseen", ignored=True)
        elif name in listing.folders:
            entries[name.removesuffix("/")] = Entry(listing.folders[name].tree, FOLDER)
        elif previous and known and previous.stamps.get(name) == stamp and _is_reusable(known, is_ignored):
            entries[name] = known
        else:
            check_cancelled()
            if entry := store_file(objects, os.path.join(path, name), ignored=is_ignored):
                entries[name] = entry
    listing.tree = objects.write_tree(entries)
    return listing.tree


def _contents(listing: Listing) -> object:
    trees = {name: inner.tree for name, inner in listing.folders.items()}
    return listing.stamps, listing.ignored, listing.unseen, trees


def _is_reusable(entry: Entry, is_ignored: bool) -> bool:
    return entry.ignored == is_ignored and not entry.not_stored
