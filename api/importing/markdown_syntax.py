"""Bullets, boxes and captions as people type them, which is more freely than CommonMark allows."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from dsh_queue.api.importing.listing import Listing, excerpt

_SPACE = r"[ \t\u3000]"
_HAN = r"[\u4e00-\u9fff]"
_BOX = rf"(?:[\[【]{_SPACE}?[-/~xX✓✔√]?{_SPACE}?[\]】](?![(\[:])|[☐□⬜☑☒✅✓✔]\ufe0f?)"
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
RULER = rf"(?:[-*_=]{_SPACE}*){{3,}}+$"
ITEM = re.compile(
    rf"^(?P<indent>{_SPACE}*+)(?!{RULER})(?:{_BULLET}|(?={_BOX})){_SPACE}*+"
    rf"(?:(?P<box>{_BOX})(?:\\?\*(?={_SPACE}))?)?"  # Kiro marks an optional task with a star after its box
    r"(?P<text>.*)",
    re.MULTILINE,
)
_TICK = re.compile("[-xX✓✔√☑☒✅]")  # "[-]" is how note-taking apps write "cancelled"
_STRUCK_OUT = re.compile(r"~~[^~]+~~")
_BOLD = re.compile(r"\*\*[^*]+\*\*")
_EMOJI_AT_END = re.compile(r"(?<![A-Za-z0-9]):[a-z0-9_+-]+:$")  # ":tada:" from a chat app, but not "22:00:"
HEADING = re.compile(rf"{_SPACE}*+(?:#{{1,6}}(?:{_SPACE}|$)|{RULER})")
_FRONT_MATTER = re.compile(r"---\n\w[\w-]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_INDENT = re.compile(rf"{_SPACE}*")
_KEY = r"[A-Z]{1,6}-?\d+(?:\.\d+)*[a-z]?|\d+(?:\.\d+)*"
_LEADING_KEY = re.compile(rf"[\s*\[]*+(?:(?i:task|step|story|任务) ?)?({_KEY})(?![A-Za-z0-9])")
_DEPENDS_ON = re.compile(
    rf"(?i:depends on|blocked by|dependencies|依赖)[*:： ]++((?:(?i:tasks? |任务 ?)?(?:{_KEY})(?:[,，、& ]|and)*+)+)"
)

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "reference"])


def blocks(lines: Iterable[str]) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(PARSER.parse("\n".join(lines))).children


def span(node: SyntaxTreeNode) -> range:
    """The node's lines, counted from 0."""
    return range(*node.map or (0, 0))


def split_lines(text: str) -> list[str]:
    """The lines, with front matter blanked so that the rest keep their numbers."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return [line.rstrip() for line in text.split("\n")]


def keys_of(title: str) -> tuple[str, ...]:
    """The number that a plan gives a task, as in "T003 Add a table" or "Task 2: Add a table"."""
    key = _LEADING_KEY.match(title)
    return (key[1],) if key else ()


def dependencies_in(text: str, earlier_keys: Counter[str]) -> tuple[str, ...]:
    """The earlier tasks that follow words such as "depends on". This is prose, so only a sure match counts."""
    named = (key for found in _DEPENDS_ON.findall(text) for key in re.findall(_KEY, found))
    return tuple(key for key in named if earlier_keys[key] == 1)


def has_open_box(line: str) -> bool:
    item = ITEM.match(line.lstrip("> \t"))
    return bool(item and item["box"] and item["text"].strip() and not is_ticked(item))


def report_block(listing: Listing, lines: list[str], block: range, why: str) -> None:
    more = sum(1 for place in block[1:] if lines[place])
    rest = f" (and {more} more {'line' if more == 1 else 'lines'})" if more else ""
    listing.remark(block.start + 1, f"{why}, so skipped: {excerpt(lines[block.start])}{rest}")


def report_open_boxes(listing: Listing, lines: list[str], accounted_for: Container[int], where: str) -> None:
    """Name every open box that is neither part of a todo nor already named."""
    for place, line in enumerate(lines):
        if place not in accounted_for and has_open_box(line):
            listing.remark(place + 1, f"open, but {where}, so skipped: {excerpt(line)}")


def with_plain_indent(line: str) -> str:
    rest = _INDENT.sub("", line, count=1)
    return line.removesuffix(rest).replace("\u3000", "  ") + rest


def is_ticked(item: re.Match[str]) -> bool:
    return bool(_TICK.search(item["box"] or "") or _STRUCK_OUT.fullmatch(item["text"]))


def is_flush(line: str) -> bool:
    return bool(line[:1].strip())


def is_caption(line: str) -> bool:
    introduces = line.rstrip("* \t").endswith((":", "：")) and not _EMOJI_AT_END.search(line)
    return bool(introduces or HEADING.match(line) or _BOLD.fullmatch(line))
