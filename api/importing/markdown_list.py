"""Markdown lists and plain lines.

markdown-it finds where each item begins and ends. Titles and notes are then cut from the lines as they were written,
so that the model reads the user's own words and markup.
"""

import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt

from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.importing.listing import Listing, excerpt

_SPACE = r"[ \t\u3000]"
_HAN = r"[\u4e00-\u9fff]"
_BOX = rf"(?:[\[【]{_SPACE}?[-/xX✓✔√]?{_SPACE}?[\]】](?![(\[:])|[☐□⬜☑☒✅✓✔]\ufe0f?)"
_BULLET = "|".join(
    [
        rf"[-*+–—－](?={_SPACE}|$|{_BOX})",
        rf"[-－](?={_HAN})",
        r"[•·◦▪▫‣⁃∙●○■◆・①-⑳\uf0b7]",  # the last is Word's bullet
        rf"\d{{1,9}}[.)](?={_SPACE}|$|{_HAN}|[A-Z][a-z])",
        r"\d{1,9}[、．）](?!\d)",
        r"[(（]\d{1,3}[)）]",
        r"[一二三四五六七八九十]{1,3}、",
    ]
)
_RULER = rf"(?:[-*_=]{_SPACE}*){{3,}}+$"
_ITEM = re.compile(
    rf"^(?P<indent>{_SPACE}*+)(?!{_RULER})(?:{_BULLET}|(?={_BOX})){_SPACE}*+(?P<box>{_BOX})?(?P<text>.*)", re.MULTILINE
)
_TICK = re.compile("[-xX✓✔√☑☒✅]")  # "[-]" is how note-taking apps write "cancelled"
_STRUCK_OUT = re.compile(r"~~[^~]+~~")
_BOLD = re.compile(r"\*\*[^*]+\*\*")
_EMOJI_AT_END = re.compile(r"(?<![A-Za-z0-9]):[a-z0-9_+-]+:$")  # ":tada:" from a chat app, but not "22:00:"
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_HEADING = re.compile(rf"{_SPACE}*+(?:#{{1,6}}(?:{_SPACE}|$)|{_RULER})")
_FRONT_MATTER = re.compile(r"---\n\w[\w-]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_INDENT = re.compile(rf"{_SPACE}*")
_DEEPEST_ITEM = 8

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "reference"])


def first_item_line(text: str) -> int | None:
    item = _ITEM.search(text)
    return text.count("\n", 0, item.start()) + 1 if item else None


def refuse_if_mostly_plain(text: str) -> None:
    """One stray dash must not turn a plain list into Markdown, where every other line would be passed over."""
    lines = _lines(text)
    items = sum(1 for line in lines if _ITEM.match(line))
    plain = sum(1 for line in lines if _is_flush(line) and not (_ITEM.match(line) or _is_caption(line)))
    if plain > items:
        raise Refusal(
            "bad-file",
            f"line {first_item_line(text)}: this is a list item, but most lines are not. "
            'Begin every todo with "- ", or none; or import with --format markdown or --format text',
        )


def read_lines(text: str) -> Listing:
    listing = Listing()
    filled = [(number, line) for number, line in enumerate(_lines(text), start=1) if line]
    # Further down, a row of dashes more likely parts two groups than underlines the todo above it.
    underlined = filled[0][0] if len(filled) > 1 and _UNDERLINE.fullmatch(filled[1][1]) else None
    # With nothing below to head, a line that is bold or ends in a colon is a todo like any other.
    last = filled[-1][0] if filled and not _HEADING.match(filled[-1][1]) else None
    margin = min((_indent(line) for _, line in filled if not _is_caption(line)), default=0)
    for number, line in filled:
        item = _ITEM.match(line)
        title = item["text"] if item else line
        if item and _is_ticked(item):
            listing.remark(number, f"ticked, so skipped: {excerpt(title)}")
        elif not title or re.match(_RULER, line.lstrip()):
            continue
        elif not item and (number == underlined or _is_caption(line)) and number != last:
            listing.remark(number, f"a heading, so skipped: {excerpt(line)}")
        else:
            listing.add(number, title)
            if _indent(line) > margin:
                listing.remark(number, f"indented, but its own todo, since only bullets have notes: {excerpt(line)}")
    return listing


def read_items(text: str) -> Listing:
    lines = _lines(text)
    _refuse_if_too_many(lines)
    listing = Listing()
    for token in _BLOCKS.parse("\n".join(_outline(lines))):
        if token.map is None:
            continue
        start, end = token.map
        if token.type == "list_item_open" and token.level == 1 and (item := _ITEM.match(lines[start])):
            _add_item(listing, start + 1, item, lines[start + 1 : end])
        elif token.level == 0 and token.type not in ("bullet_list_open", "heading_open", "hr"):
            listing.remark(start + 1, f"not a list item, so skipped: {excerpt(lines[start])}")
    return listing


def _add_item(listing: Listing, number: int, item: re.Match[str], below: list[str]) -> None:
    if _is_ticked(item):
        listing.remark(number, f"ticked, so skipped: {excerpt(item['text'])}")
        return
    # Markdown takes "Backend:" straight under an item as more of that item. Its writer meant it for the items below.
    if below and _is_flush(below[-1]) and _is_caption(below[-1]):
        listing.remark(number + len(below), f"not a list item, so skipped: {excerpt(below[-1])}")
        below = below[:-1]
    for place, line in enumerate(below, start=number + 1):
        if item["text"] and _is_flush(line):  # it may as well be a todo whose bullet was forgotten
            listing.remark(place, f"has no bullet, so it is in the note of the item above: {excerpt(line)}")
    title, note = item["text"], textwrap.dedent("\n".join(map(_with_plain_indent, below)))
    if not title.strip():
        title, _, note = note.strip().partition("\n")
    if title:
        listing.add(number, title, note)


def _refuse_if_too_many(lines: list[str]) -> None:
    """Count before parsing, which takes far longer."""
    count = 0
    for number, line in enumerate(lines, start=1):
        if _is_flush(line) and (item := _ITEM.match(line)) and item["text"].strip() and not _is_ticked(item):
            count += 1
            Listing.check_count(number, count)


def _lines(text: str) -> list[str]:
    """The lines, with front matter blanked so that the rest keep their numbers."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return [line.rstrip() for line in text.split("\n")]


def _outline(lines: list[str]) -> Iterator[str]:
    """The lines in the shape that CommonMark expects, which is all that the parser is asked about.

    The list is moved to the margin. Every bullet becomes "- ", so that two spaces nest under any of them.
    """
    shapes = [
        _with_plain_indent(f"{item['indent']}- item" if (item := _ITEM.match(line)) else line).expandtabs(4)
        for line in lines
    ]
    margin = min((shape.index("-") for shape in shapes if shape.lstrip() == "- item"), default=0)
    for shape in shapes:
        text = shape.lstrip(" ")
        indent = max(len(shape) - len(text) - margin, 0)
        # Past its limit on nesting, the parser would take the rest of the file for part of this item.
        yield " " * indent + ("text" if text == "- item" and indent > _DEEPEST_ITEM else text)


def _with_plain_indent(line: str) -> str:
    rest = _INDENT.sub("", line, count=1)
    return line.removesuffix(rest).replace("\u3000", "  ") + rest


def _is_ticked(item: re.Match[str]) -> bool:
    return bool(_TICK.search(item["box"] or "") or _STRUCK_OUT.fullmatch(item["text"]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_flush(line: str) -> bool:
    return bool(line[:1].strip())


def _is_caption(line: str) -> bool:
    introduces = line.rstrip("* \t").endswith((":", "：")) and not _EMOJI_AT_END.search(line)
    return bool(introduces or _HEADING.match(line) or _BOLD.fullmatch(line))
