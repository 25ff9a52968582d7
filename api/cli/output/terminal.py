"""The only way text reaches the terminal.

Titles, replies and diffs come from users, files and models. They are printed as `Text`, never as markup, and whatever
could move the cursor, set the title or reorder a line is shown as an escape.
"""

import json
import os
import re
import sys
from functools import cache
from typing import TYPE_CHECKING

from rich.text import Text

from dsh_queue.actors.rules.refusal import Refusal

if TYPE_CHECKING:
    from rich.console import Console

# Controls other than tab and line feed, line separators, bidirectional overrides, and halves of surrogate pairs.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
UNLIMITED = 100_000


def block(text: str, style: str = "") -> Text:
    """Text that keeps its lines."""
    escaped = _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))
    return Text(escaped, style)


def line(text: str, style: str = "") -> Text:
    """Text that cannot begin a line of its own, and so cannot pass for another row."""
    return block(text.replace("\n", "\\n").replace("\t", " "), style)


def fitted(text: Text, cells: int, *, pad: bool = False) -> Text:
    """Cut to `cells` columns. A Chinese character takes two."""
    text = text.copy()
    text.truncate(max(cells, 1), overflow="ellipsis", pad=pad)
    return text


def safe_json(text: str) -> str:
    """The same JSON value, with the controls that JSON allows to be raw escaped as well."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console  # `add` and completion are a tenth quicker for not importing this

    # A pipe has no width to fit, and grep should see whole titles.
    has_width = (sys.stderr if stderr else sys.stdout).isatty() or "COLUMNS" in os.environ
    return Console(stderr=stderr, width=None if has_width else UNLIMITED, markup=False, emoji=False, highlight=False)


def say(*lines: Text | str, indent: int = 0, label: Text | None = None, stderr: bool = False) -> None:
    """Print each, wrapped at the terminal's edge. A `label` stands in the indent of the first row."""
    rows: list[Text] = []
    for item in lines:
        out = console(stderr=stderr)
        for row in (block(item) if isinstance(item, str) else item).wrap(out, max(out.width - indent, 1)):
            margin = fitted(label, indent, pad=True) if label and not rows else " " * indent
            rows.append(Text.assemble(margin, row))
            rows[-1].rstrip()
    say_unwrapped(*rows, stderr=stderr)


def say_unwrapped(*lines: Text, stderr: bool = False) -> None:
    """Print lines that are already laid out, or that must survive being copied: addresses, commands and diffs."""
    if lines:
        console(stderr=stderr).print(Text("\n").join(lines), soft_wrap=True)


def say_plain(sentence: str, *, stderr: bool = False) -> None:
    """Print one line with no colour, and leave any wrapping to the terminal."""
    print(line(sentence).plain, file=sys.stderr if stderr else sys.stdout, flush=True)


def say_json(value: object, *, indent: int | None = 2) -> None:
    sys.stdout.buffer.write(f"{safe_json(json.dumps(value, indent=indent, ensure_ascii=False))}\n".encode())
    sys.stdout.buffer.flush()


def say_result(reply: object, sentence: str, *, as_json: bool) -> None:
    if as_json:
        say_json(reply)
    else:
        say_plain(sentence)


def say_refusal(refusal: Refusal, *, as_json: bool) -> None:
    if as_json:
        say_json(refusal.as_reply())
    say_unwrapped(Text.assemble(("error: ", "bold red"), block(refusal.message)), stderr=True)
