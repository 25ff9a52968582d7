"""The one way to say no: a stable code for programs and a sentence for people."""

from typing import Literal

Code = Literal[
    "invalid",
    "blank",
    "too-long",
    "too-many",
    "bad-text",
    "bad-json",
    "too-large",
    "bad-file",
    "unknown-action",
    "unknown-id",
    "unknown-need",
    "no-directory",
    "wrong-state",
    "cycle",
    "reused-request-id",
    "storage",
    "offline",
    "unauthorized",
    "forbidden",
    "not-found",
    "internal",
]


class Refusal(Exception):
    """The request was not carried out, and nothing changed."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message

    @property
    def is_transient(self) -> bool:
        """The same request may succeed later, so this answer is not remembered for its `requestId`."""
        return self.code in ("storage", "offline", "internal")

    is_passing = is_transient  # the name that it was released with
