"""Adding rows to, and taking them out of, a DSH patch file without disturbing another character of it.

The file is a YAML list that both the user and DSH's settings page write to. DSH may restyle it and move comments, so
rows are recognised by what they hold, never by markers around them. The parser only says where they are.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode


class NotAPatchFile(Exception):
    """The text is not a YAML list."""


class Script(str):
    """A JavaScript expression, which DSH evaluates when it reads the row."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(Script, lambda dumper, js: dumper.represent_scalar("tag:yaml.org,2002:js", str(js), style="|"))


def rows_of(text: str) -> list[Node]:
    document = _parse(text)
    return [] if document is None else list(document.value)


def field(row: Node, name: str) -> Node | None:
    pairs = row.value if isinstance(row, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)


def text_field(row: Node, name: str) -> str:
    value = field(row, name)
    return str(value.value) if isinstance(value, ScalarNode) else ""


def inserted_by(row: Node) -> Iterator[Node]:
    entries = field(row, "insert")
    yield from entries.value if isinstance(entries, SequenceNode) else ()


def with_rows(text: str, rows: Sequence[Mapping[str, object]]) -> str:
    """Append rows, in the style that the list is written in."""
    newline = "\r\n" if "\r\n" in text else "\n"
    document = _parse(text)
    if document is None:
        start = end = len(text)
        indent = ""
    elif not document.value:
        start, end = document.start_mark.index, document.end_mark.index
        indent = " " * document.start_mark.column
        if text[_line_start(text, start) : start].isspace():
            start = _line_start(text, start)
        if text.startswith(newline, end):
            end += len(newline)
    elif document.flow_style:
        end = document.value[-1].end_mark.index
        return text[:end] + "".join(f", {_dump(row, flow=True)}" for row in rows) + text[end:]
    else:
        start = end = document.end_mark.index
        indent = " " * document.start_mark.column
    before = text[:start]
    if before and not before.endswith("\n"):
        before += newline
    return before + "".join(indent + line + newline for line in _dump(rows, flow=False).split("\n")) + text[end:]


def without_rows(text: str, unwanted: Callable[[Node], bool]) -> str:
    while (document := _parse(text)) and (row := next(filter(unwanted, document.value), None)):
        text = _cut_from_flow(text, document, row) if document.flow_style else _cut_from_block(text, document, row)
    return text


def _dump(value: object, *, flow: bool) -> str:
    text = yaml.dump(
        value, Dumper=_Dumper, default_flow_style=flow, allow_unicode=True, sort_keys=False, width=math.inf
    )
    return text.rstrip("\n")


def _cut_from_flow(text: str, document: SequenceNode, row: Node) -> str:
    rows = document.value
    place = rows.index(row)
    if place > 0:
        return text[: rows[place - 1].end_mark.index] + text[row.end_mark.index :]
    if len(rows) > 1:
        return text[: row.start_mark.index] + text[rows[1].start_mark.index :]
    return text[: document.start_mark.index] + "[]" + text[document.end_mark.index :]


def _cut_from_block(text: str, document: SequenceNode, row: Node) -> str:
    dash = text.rindex("-", 0, row.start_mark.index)
    last_line, newline, after = text[_content_end(row) - 1 :].partition("\n")
    # DSH refuses to boot on a patch file that holds no list at all.
    if len(document.value) == 1:
        return text[:dash] + "[]" + ("\r" if last_line.endswith("\r") else "") + newline + after
    return text[: _line_start(text, dash)] + after


def _content_end(node: Node) -> int:
    """A block collection's own end mark lies past the comments that follow it, which belong to the next row."""
    if isinstance(node, MappingNode) and not node.flow_style:
        return _content_end(node.value[-1][1])
    if isinstance(node, SequenceNode) and not node.flow_style:
        return _content_end(node.value[-1])
    return int(node.end_mark.index)


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _parse(text: str) -> SequenceNode | None:
    """The file's list, or None if it holds only comments. Nothing is constructed, so `!!js` values are harmless."""
    try:
        document = yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise NotAPatchFile(f"it is not valid YAML ({' '.join(str(error).split())})") from None
    if document is not None and not isinstance(document, SequenceNode):
        raise NotAPatchFile("it is not a YAML list")
    return document
