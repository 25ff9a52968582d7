"""Tables with a `title` column, as spreadsheets save or copy them, or as Markdown draws them."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.importing.listing import Listing, excerpt

NO_TITLE = 'no "title" column. The header must name title, and may name note, workspace and queue'

_COLUMNS = {
    **dict.fromkeys(["title", "标题"], "title"),
    **dict.fromkeys(["note", "notes", "备注"], "note"),
    **dict.fromkeys(["workspace", "目录"], "workspace"),
    **dict.fromkeys(["queue", "队列"], "queue"),
}
_DELIMITERS = ",;\t|，"
_MARKDOWN_RULE = re.compile(r"^(?=.*\|)(?=.*-)[-|: ]++$", re.MULTILINE)
_MARKDOWN_BAR = re.compile(r"(?<!\\)\|")
# A sheet of one column is saved with no delimiter, and then a comma in a title need not be quoted.
_NO_DELIMITER = "\x1f"
_ROWS_TO_SEARCH = 30
_CHARACTERS_TO_SEARCH = 2**20


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def columns(self) -> list[str | None]:
        """The field that each cell would name, were this the header."""
        return list(map(_COLUMNS.get, self.names))

    @property
    def names(self) -> list[str]:
        return [cell.strip().strip("*").lower() for cell in self.cells]


class _Header(NamedTuple):
    row: _Row
    delimiter: str
    is_first: bool
    fits_rows_below: bool
    """Most of them have as many cells as it has."""

    @property
    def known_columns(self) -> int:
        return sum(map(bool, self.row.columns))


def evident_header_line(text: str) -> int | None:
    """Where the header is, if this is plainly a table and not a sentence that has "title" between two commas."""
    header = _find_header(text)
    if header is None:
        return None
    only_known = header.known_columns == len(header.row.cells)
    if len(header.row.cells) == 1:
        return header.row.line if header.is_first else None
    is_evident = only_known or header.fits_rows_below or _is_markdown(text, header.delimiter)
    return header.row.line if is_evident else None


def untitled_table_line(text: str) -> int | None:
    """Where a table begins that `evident_header_line` passed over for want of a title column."""
    for delimiter in _DELIMITERS:
        rows = _first_rows(text, delimiter)
        first = next((row for row in rows if sum(map(bool, row.names)) > 1), None)
        if first is None:
            continue
        # Sentences hold commas, but seldom tabs.
        may_be_header = first is rows[0] and (delimiter == "\t" or any(first.columns))
        if _is_markdown(text, delimiter) or (may_be_header and _mostly_as_wide(first, rows[1:])):
            return first.line
    return None


def read_rows(text: str) -> Listing:
    header = _find_header(text)
    if header is None or "title" not in header.row.columns:
        raise Refusal("bad-file", f"line {header.row.line if header else 1}: {NO_TITLE}")
    listing = Listing()
    is_markdown = _is_markdown(text, header.delimiter)
    for row in _rows(text, header.delimiter, strict=True):
        if row.line < header.row.line:
            listing.remark(row.line, f"above the header, so skipped: {excerpt(' '.join(row.cells))}")
        elif row.line == header.row.line:
            _check_header(listing, row)
        elif is_markdown and len(row.cells) == 1:
            listing.remark(row.line, f"outside the table, so skipped: {excerpt(row.cells[0])}")
        elif row.names == header.row.names:  # two sheets pasted together repeat it
            continue
        elif "title" in row.columns and sum(map(bool, row.columns)) > 1:
            raise Refusal("bad-file", f"line {row.line}: a second, different header. Import each table by itself")
        else:
            listing.add(row.line, **_fields(row, header))
    return listing


def _check_header(listing: Listing, row: _Row) -> None:
    columns = row.columns
    for column in dict.fromkeys(filter(None, columns)):
        if columns.count(column) > 1:
            raise Refusal("bad-file", f'line {row.line}: there is more than one "{column}" column')
    if others := [cell for cell, column in zip(row.cells, columns, strict=True) if cell.strip() and not column]:
        listing.remark(row.line, f"columns that are not read: {excerpt(', '.join(others), 200)}")


def _fields(row: _Row, header: _Header) -> dict[str, str]:
    width = max(place for place, name in enumerate(header.row.cells, start=1) if name.strip())
    if stray := next(filter(str.strip, row.cells[width:]), None):
        raise Refusal(
            "bad-file",
            f'line {row.line}: "{excerpt(stray)}" is under no column. '
            f"Name its column, or put quotes around text that holds {header.delimiter!r}",
        )
    return {"title": ""} | {column: cell for column, cell in zip(header.row.columns, row.cells, strict=False) if column}


def _find_header(text: str) -> _Header | None:
    headers = (_header_with(text, delimiter) for delimiter in _NO_DELIMITER + _DELIMITERS)
    # The row that names the most columns wins, since a sheet's own heading may be the single word "Title".
    return max(filter(None, headers), key=lambda header: (header.known_columns, -header.row.line), default=None)


def _header_with(text: str, delimiter: str) -> _Header | None:
    rows = _first_rows(text, delimiter)
    headers = (
        _Header(row, delimiter, index == 0, _mostly_as_wide(row, rows[index + 1 :]))
        for index, row in enumerate(rows)
        if "title" in row.columns or (index == 0 and len(row.cells) > 1 and all(row.columns))
    )
    return max(headers, key=lambda header: header.known_columns, default=None)


def _first_rows(text: str, delimiter: str) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(Refusal):  # what is wrong further down is reported when the rows are read
        rows.extend(islice(_rows(text[:_CHARACTERS_TO_SEARCH], delimiter, strict=False), _ROWS_TO_SEARCH))
    return rows


def _mostly_as_wide(header: _Row, rows: list[_Row]) -> bool:
    return 2 * sum(len(row.cells) == len(header.cells) for row in rows) > len(rows)


def _is_markdown(text: str, delimiter: str) -> bool:
    return delimiter == "|" and bool(_MARKDOWN_RULE.search(text, 0, _CHARACTERS_TO_SEARCH))


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[_Row]:
    """The rows that hold anything but dashes and colons, each with the line it begins on."""
    rows = _markdown_rows(text) if _is_markdown(text, delimiter) else _csv_rows(text, delimiter, strict=strict)
    return (row for row in rows if any(cell.strip().strip("-:") for cell in row.cells))


def _markdown_rows(text: str) -> Iterator[_Row]:
    """Here a quotation mark means nothing, and a backslash keeps a bar in its cell."""
    for line, written in enumerate(text.split("\n"), start=1):
        yield _Row(line, [cell.strip().replace("\\|", "|") for cell in _MARKDOWN_BAR.split(written)])


def _csv_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal("bad-file", f"line {line}: {error}. Is a quotation mark missing, or not doubled?") from None
