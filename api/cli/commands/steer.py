"""`steer`: a message for a todo that is running."""

from typing import Annotated

from typer import Argument

from dsh_queue.api.cli import options as o
from dsh_queue.api.cli.client import Client
from dsh_queue.api.cli.commands.review import carry_out


def steer(
    todo_id: o.TodoId,
    message: Annotated[list[str], Argument(metavar="MESSAGE", help='What to tell the model; "-" reads stdin.')],
    as_json: o.AsJson = False,
    home: o.Home = None,
) -> None:
    """The model reads it at its next step."""
    carry_out(Client(home), "steer", [todo_id], "Steering", as_json, text=o.text_or_stdin(" ".join(message)))
