"""What is stored about each queue and about the board as a whole."""

from typing import Literal

from dsh_queue.actors.rules.options import RunOptions
from dsh_queue.actors.rules.record import Millis, record

PauseReason = Literal["", "user", "failure", "cancelled", "imported", "restored"]


@record
class Window:
    """The hours of each day in which a queue may start todos. An end before the start runs across midnight."""

    start: str
    """`HH:MM`"""
    end: str
    time_zone: str
    """An IANA name, such as `Asia/Shanghai`."""


@record
class QueueSettings(RunOptions):
    """The default options of its todos, and what only a queue can set. Zero or empty means "none"."""

    max_review: int = 0
    window: Window | None = None
    check_limit_minutes: float = 0
    """Zero means 30."""
    time_limit_minutes: float = 0
    pause_on_failure: bool = False


@record
class QueueState:
    settings: QueueSettings = QueueSettings()
    pause_reason: PauseReason = ""
    """Empty unless the queue is paused."""


@record
class BoardSettings:
    max_running: int = 16
    """0 means no limit."""
    nested: bool = False
    webhook: str = ""


@record
class ProviderHold:
    """The model's provider is refusing work, so nothing starts but one probe at a time."""

    since: Millis
    code: str
    message: str
    retry_at: Millis
    probes: int = 0


@record
class Notice:
    """Something that happened while nobody was looking. It stays on the board until it is dismissed."""

    id: str
    kind: Literal["restored", "rolled-back", "damaged", "imported", "import-failed"]
    message: str
    details: tuple[str, ...] = ()
    at: Millis


@record
class BoardState:
    settings: BoardSettings = BoardSettings()
    paused: bool = False
    hold: ProviderHold | None = None
    notices: tuple[Notice, ...] = ()
    moved_in: bool = False
    """The original plugin's board.json has been dealt with, and is not read again."""
