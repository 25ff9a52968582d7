"""Replacing a file so that a crash, a full disk or a reader never meets half of it."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from dsh_queue.actors.host.platform import replace_file

OWNER_ONLY = 0o600


def write_atomically(path: Path, data: bytes, *, mode: int = OWNER_ONLY) -> None:
    """Afterwards `path` holds either all of `data` or what it held before. A symlink is followed, not replaced."""
    path = path.resolve()
    descriptor, draft = tempfile.mkstemp(prefix=".dsh-queue-", dir=path.parent)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.chmod(draft, mode)
        replace_file(draft, path)
    except BaseException:
        os.unlink(draft)
        raise
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    """Make the rename survive a power cut. Windows and some network file systems cannot sync a folder."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
