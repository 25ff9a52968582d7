"""The home folder, and how other programs find the service that runs on it.

Every command imports this, so it imports nothing heavy.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

PREFIX = "/dsh-todo-queue/"
TOKEN_FILE = "token"
SERVICE_FILE = "service.json"
LINK_FILE = "link.json"
LOG_FILE = "service.log"


class ServiceAddress(NamedTuple):
    url: str
    """Ends in `/dsh-todo-queue/`."""
    token: str


def dsh_home(given: Path | None = None) -> Path:
    return Path(given or os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser()


def own_dsh_home() -> Path | None:
    """Where the user's own DSH keeps its files, if they have ever started one."""
    return dsh_home() if (dsh_home() / "profiles").is_dir() else None


def resolve_home(given: Path | None) -> Path:
    return Path(given or os.environ.get("DSH_QUEUE_HOME") or dsh_home() / "todo-queue").expanduser().resolve()


def find_service(home: Path) -> ServiceAddress | None:
    """Where the service said it listens. One that was killed leaves its address behind, so it may not answer."""
    try:
        url = json.loads((home / SERVICE_FILE).read_bytes())["url"]
        return ServiceAddress(url, (home / TOKEN_FILE).read_text("utf-8").strip())
    except (OSError, ValueError, KeyError, TypeError):
        return None
