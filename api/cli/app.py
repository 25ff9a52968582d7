"""The table of commands, and what they share: the default command, and how a refusal ends the program."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.cli.commands import actors, add, doctor, files, queues, review, serve, show, watch
from dsh_queue.api.cli.commands import list as list_commands
from dsh_queue.api.cli.output.terminal import say, say_refusal

COMMANDS: dict[str, Callable[..., None]] = {
    "serve": serve.serve,
    "add": add.add,
    "list": list_commands.list_todos,
    "show": show.show,
    "watch": watch.watch,
    "open": list_commands.open_board,
    "accept": review.accept,
    "send-back": review.send_back,
    "answer": review.answer,
    "retry": review.retry,
    "stop": review.stop,
    "edit": add.edit,
    "move": add.move,
    "rm": review.remove,
    "clear": queues.clear,
    "release": queues.release,
    "pause": queues.pause,
    "resume": queues.resume,
    "configure": queues.configure,
    "import": files.import_file,
    "export": files.export,
    "notices": list_commands.notices,
    "doctor": doctor.doctor,
    "actors": actors.actors,
    "install": serve.install,
    "uninstall": serve.uninstall,
}
_OWN_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")


def with_command_first(args: list[str]) -> list[str]:
    """Make `serve` the default, and let `--home` stand before a command as well as after it."""
    first = args[0] if args else "-"
    if not first.startswith("-") or first in _OWN_OPTIONS:
        return args
    home_words = 2 if first == "--home" else 1 if first.startswith("--home=") else 0
    home, rest = args[:home_words], args[home_words:]
    if rest and not rest[0].startswith("-"):
        return [rest[0], *home, *rest[1:]]
    return ["serve", *args]


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # While a shell completes a word, no command has to be assumed.
        return super().parse_args(ctx, args if ctx.resilient_parsing else with_command_first(args))

    def invoke(self, ctx: Any) -> Any:
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            say_refusal(refusal, as_json=as_json)
        except BrokenPipeError:
            raise  # as in `dsh-queue list | head`: typer ends quietly
        except OSError as error:
            say_refusal(
                Refusal("invalid", ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))),
                as_json=as_json,
            )
        raise typer.Exit(1)


# Plain help: rich's takes longer to import than everything else here.
app = typer.Typer(
    cls=_Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def _say_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"dsh-queue {version('dsh-queue')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_say_version, help="Show the version.")] = False,
) -> None:
    """A serial TODO queue for DeepSeek Harness.

    With no command it runs the service, as `dsh-queue serve` does. The other commands talk to that service.
    """
