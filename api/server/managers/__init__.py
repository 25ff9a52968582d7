"""Having the operating system start the service at login, and again if it dies."""

import sys
from pathlib import Path

from dsh_queue.api.server.managers.launchd import Launchd
from dsh_queue.api.server.managers.manager import Manager
from dsh_queue.api.server.managers.systemd import Systemd
from dsh_queue.api.server.managers.task_scheduler import TaskScheduler

__all__ = ["Systemd", "manager_for"]

_BY_PLATFORM: dict[str, type[Manager]] = {"darwin": Launchd, "win32": TaskScheduler}


def manager_for(home: Path) -> Manager:
    return _BY_PLATFORM.get(sys.platform, Systemd)(home)
