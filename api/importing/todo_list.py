"""Lists of todos as people write them. This module tells Markdown, plain text and CSV apart; its siblings read them."""

import re
from pathlib import PurePath

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.importing import csv_list, markdown_list
from dsh_queue.api.importing.listing import Listing
from dsh_queue.api.importing.report import Format, ListFormat

# ".txt" is missing on purpose: people save all three kinds of list under it.
_SUFFIXES: dict[str, Format] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "board",
}
_MOST_LINES = 500_000
# A whole list in a code block, as it is copied from a chat.
_FENCED = re.compile(r"(?P<above>\s*+)```+\w* *(?P<inside>\n.*)\n```+", re.DOTALL)
_JSON_START = re.compile(r'\s*+(?:[\[{]\s*+){1,2}"')
# A byte-order mark lands in the middle when files are joined, and web pages hide zero-width spaces in copied text.
_UNSEEN = re.compile("^[\ufeff\u200b]+", re.MULTILINE)
_NOT_PLAIN = {
    "this is rich text. Save it as plain text": re.compile(r"\A\{\\rtf"),
    'a code block is not a todo. Begin every todo with "- ", and indent the block under its own': re.compile(
        r"^ *+```+\w* *$", re.MULTILINE
    ),
}


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        raise Refusal("bad-file", f'line {line}: the file is not UTF-8. Save it as "UTF-8" or "CSV UTF-8"') from None


def format_of(text: str, file_name: str = "") -> Format:
    """The format that the file's name gives or, failing that, the one that its text shows."""
    named = _SUFFIXES.get(PurePath(file_name).suffix.lower())
    if named in ("csv", "board"):
        return named
    if _JSON_START.match(text):
        return "board"
    text = _tidy(text)
    first_item = markdown_list.first_item_line(text)
    table = csv_list.evident_header_line(text)
    # A cell may hold a list, and an item may mention "title, note", so the one that begins first decides.
    if table and (not first_item or table < first_item):
        return "csv"
    if not first_item:
        _refuse_unless_plain(text)
        return "text"
    if not named:
        markdown_list.refuse_if_mostly_plain(text)
    return "markdown"


def parse_list(text: str, list_format: ListFormat) -> Listing:
    """Every todo in the list, or a refusal that names the line."""
    read = {"markdown": markdown_list.read_items, "text": markdown_list.read_lines, "csv": csv_list.read_rows}
    listing = read[list_format](_tidy(text))
    if not listing.todos:
        raise Refusal("bad-file", "; ".join(["no todos found", *listing.remarks[:3]]))
    return listing


def _refuse_unless_plain(text: str) -> None:
    """Any text can be read as one todo a line, so what is plainly something else has to be turned away here."""
    way_out = "or import with --format text"
    for complaint, sign in _NOT_PLAIN.items():
        if found := sign.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise Refusal("bad-file", f"line {line}: {complaint}; {way_out}")
    if table := csv_list.untitled_table_line(text):
        raise Refusal("bad-file", f"line {table}: this table has {csv_list.NO_TITLE}; {way_out}")


def _tidy(text: str) -> str:
    """Take off what copying and pasting adds. Every line keeps its number."""
    text = _UNSEEN.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " "))
    if text.count("\n") > _MOST_LINES:
        raise Refusal("too-many", f"a list may have {_MOST_LINES:,} lines at most")
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced["above"] + fenced["inside"] if fenced else text
