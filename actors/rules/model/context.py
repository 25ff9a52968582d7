"""The few facts about the outside world that rules need, handed in so that the rules stay pure."""

from typing import Protocol

from dsh_queue.actors.rules.attachment import Attachment
from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.scheduling.roster import Session


class RuleContext(Protocol):
    def now(self) -> Millis: ...

    def new_id(self) -> str: ...

    def next_position(self) -> float:
        """A place in board order behind every todo there is."""

    def real_path(self, typed: str) -> str:
        """With `~`, `..` and symlinks resolved. Empty text gives the default directory."""

    def is_directory(self, path: str) -> bool: ...

    def session(self, session_id: str) -> Session | None: ...

    def attachment(self, attachment_id: str) -> Attachment | None: ...
