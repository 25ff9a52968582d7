"""Which DSH a start uses."""

from enum import Enum, auto
from pathlib import Path

from dsh_queue.actors.dsh import launch
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.bridge.install import is_installed
from dsh_queue.api.home import LINK_FILE

EMBEDDED = "embedded"
"""The word for `--dsh`, and the embedded DSH's folder in the home."""


class Source(Enum):
    GIVEN = auto()
    SAVED = auto()
    BRIDGE = auto()
    EMBEDDED = auto()


def choose_dsh(home: Path, flag: str | None, *, for_bridge: bool) -> Source:
    if flag and flag != EMBEDDED:
        return Source.GIVEN
    if not flag:
        if for_bridge:
            return Source.BRIDGE
        if (home / LINK_FILE).exists():
            return Source.SAVED
        if is_installed(home):
            return Source.BRIDGE
    if launch.executable() is None:
        raise Refusal(
            "offline",
            "there is no embedded DSH on this system (DeepSeek ships it for glibc Linux and macOS on x64 and arm64, "
            "and for Windows on x64); start your own DSH and pass its address with --dsh URL",
        )
    return Source.EMBEDDED


def link_file(home: Path, source: Source) -> Path:
    """The embedded DSH keeps its link apart, so that no later start takes it for the user's own."""
    return home / EMBEDDED / LINK_FILE if source is Source.EMBEDDED else home / LINK_FILE
