"""What the readers of todo lists produce, and the checks that they share."""

from dataclasses import dataclass, field
from typing import Literal

from dsh_queue.actors.rules.commands import NewTodo, validate
from dsh_queue.actors.rules.model import limits
from dsh_queue.actors.rules.record import record
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.todo import QueueKind

_QUEUES: dict[str, QueueKind | Literal[""]] = {"": "", "workspace": "workspace", "global": "global"}
_MOST_REMARKS = 200


@record
class ListedTodo:
    title: str
    note: str
    workspace: str
    """As written. Empty, like `queue`, when the list does not say."""
    queue: QueueKind | Literal[""]
    line: int


@dataclass
class Listing:
    todos: list[ListedTodo] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was passed over, so that nothing goes missing unnoticed."""

    def add(self, line: int, title: str, note: str = "", workspace: str = "", queue: str = "") -> None:
        self.check_count(line, len(self.todos) + 1)
        kind = _QUEUES.get(queue.strip().lower())
        if kind is None:
            raise Refusal("invalid", f'line {line}: queue must be "workspace" or "global", not "{excerpt(queue)}"')
        try:
            todo = validate(NewTodo, {"title": title, "note": note, "workspace": workspace})
        except Refusal as refusal:
            raise Refusal(refusal.code, f"line {line}: {refusal.message}") from None
        self.todos.append(ListedTodo(title=todo.title, note=todo.note, workspace=todo.workspace, queue=kind, line=line))

    def remark(self, line: int, message: str) -> None:
        if len(self.remarks) < _MOST_REMARKS:
            self.remarks.append(f"line {line}: {message}")
        elif len(self.remarks) == _MOST_REMARKS:
            self.remarks.append(f"line {line}: more is skipped from here on")

    @staticmethod
    def check_count(line: int, count: int) -> None:
        if count > limits.TODOS_AT_ONCE:
            raise Refusal(
                "too-many", f"line {line}: the limit is {limits.TODOS_AT_ONCE:,} todos at once; split the list"
            )


def excerpt(text: str, length: int = 60) -> str:
    """Enough of `text` to find it by, safe to store and to send."""
    text = text.strip()
    short = text if len(text) <= length else text[:length] + "…"
    return " ".join(short.split()).encode(errors="replace").decode()
