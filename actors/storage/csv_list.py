"""Tables with a `title` column, as spreadsheets save or copy them."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.storage.listing import Listing, excerpt

_COLUMNS = {
    **dict.fromkeys(["title", "标题"], "title"),
    **dict.fromkeys(["note", "notes", "备注"], "note"),
    **dict.fromkeys(["workspace", "目录"], "workspace"),
    **dict.fromkeys(["queue", "队列"], "queue"),
}
_DELIMITERS = ",;\t|"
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
        return [_COLUMNS.get(cell.strip().lower()) for cell in self.cells]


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
    return header.row.line if only_known or header.fits_rows_below else None


def read_rows(text: str) -> Listing:
    header = _find_header(text)
    if header is None or "title" not in header.row.columns:
        raise Refusal(
            "bad-file", 'line 1: no "title" column. The header must name title, and may name note, workspace and queue'
        )
    listing = Listing()
    for row in _rows(text, header.delimiter, strict=True):
        if row.line < header.row.line:
            listing.remark(row.line, f"above the header, so skipped: {excerpt(' '.join(row.cells))}")
        elif row.line == header.row.line:
            _check_header(listing, row)
        elif row.cells != header.row.cells:  # two sheets pasted together repeat it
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
    headers = (_header_with(text[:_CHARACTERS_TO_SEARCH], delimiter) for delimiter in _NO_DELIMITER + _DELIMITERS)
    # The row that names the most columns wins, since a sheet's own heading may be the single word "Title".
    return max(filter(None, headers), key=lambda header: (header.known_columns, -header.row.line), default=None)


def _header_with(text: str, delimiter: str) -> _Header | None:
    rows: list[_Row] = []
    with suppress(Refusal):  # what is wrong further down is reported when the rows are read
        rows.extend(islice(_rows(text, delimiter, strict=False), _ROWS_TO_SEARCH))
    headers = (
        _Header(row, delimiter, index == 0, _mostly_as_wide(row, rows[index + 1 :]))
        for index, row in enumerate(rows)
        if "title" in row.columns or (index == 0 and len(row.cells) > 1 and all(row.columns))
    )
    return max(headers, key=lambda header: header.known_columns, default=None)


def _mostly_as_wide(header: _Row, rows: list[_Row]) -> bool:
    return 2 * sum(len(row.cells) == len(header.cells) for row in rows) > len(rows)


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[_Row]:
    """The rows that hold anything, each with the line it begins on."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            # Dashes and colons alone are the rule under the header of a Markdown table.
            if any(cell.strip().strip("-:") for cell in cells):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal("bad-file", f"line {line}: {error}. Is a quotation mark missing, or not doubled?") from None
