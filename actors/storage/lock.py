"""The lock that keeps a second service out of a home folder."""

import os
from pathlib import Path

import filelock

from dsh_queue.actors.storage.errors import AlreadyRunning


def identity(file: Path) -> tuple[int, int] | None:
    """Which file has this name now, if any. Another that takes the name has another identity."""
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino


class HomeLock:
    """The operating system holds it, so it ends with the process however that ends."""

    def __init__(self, home: Path) -> None:
        self._file = home / "service.lock"
        self._lock: filelock.BaseFileLock | None = None
        self._locked: tuple[int, int] | None = None

    def hold(self) -> None:
        """Take the lock, or take it again if its file has been deleted. Raises `AlreadyRunning`."""
        if self._lock and identity(self._file) == self._locked:
            return
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(self._file, blocking=False, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise AlreadyRunning(f"Another dsh-queue is already using {self._file.parent}.") from None
        self.close()
        self._lock, self._locked = lock, identity(self._file)

    def close(self) -> None:
        if self._lock:
            self._lock.release()
