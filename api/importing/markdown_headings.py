"""Markdown plans with a heading for each task. Everything under the heading is the todo's note."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from markdown_it.tree import SyntaxTreeNode

from dsh_queue.api.importing import markdown_syntax as md
from dsh_queue.api.importing.listing import Item, Listing, ReadOptions, excerpt
from dsh_queue.api.importing.statuses import add_or_skip, is_closed

_BOLD_LINE = re.compile(r"\*\*([^*]+)\*\*")
_BOLD_LEVEL = 7
_ANY_HEADING = re.compile(r" {0,3}#{1,6} |\*\*")
_TASK = re.compile(
    r"\W*+(?:(?i:task|(?:user )?story|任务)[ #-]*+(?:[A-Z]{0,3}-?\d|[一二三四五六七八九十]|[A-Z][:.])|(?:T-?|US-)\d+\b)"
)
_STEP = re.compile(r"\W*+(?:(?i:step|步骤) ?\d|[A-Z]+-\d+:)")
_NUMBERED = re.compile(r"\W*+\d+[.)、]")
_STATUS_LINE = re.compile(r"^[-* ]*+(?:status|状态)\**[:：]\**(.+)", re.IGNORECASE | re.MULTILINE)
_STATUS_IN_TITLE = re.compile(r"[(\[（]([^()\[\]（）]+)[)\]）]\W*$|\s[-–—]\s(\w+)\W*$|(✅)")
_SPEC_KIT_TASK = re.compile(r"\[.\] T\d{3}")


class _Section(NamedTuple):
    title: str
    level: int
    span: range
    """From the heading to the next one that is not deeper."""
    first_block: str
    """The type of the block after the heading."""


def read_sections(text: str, options: ReadOptions) -> Listing:
    lines, listing = md.split_lines(text), Listing(options)
    blocks = md.blocks(lines)
    sections = _sections(lines, blocks)
    tasks = _named(sections, _TASK) or _named(sections, _STEP) or _at_commonest_level(sections)
    keys: Counter[str] = Counter()
    in_tasks = {place for task in tasks for place in task.span}
    accounted_for: set[int] = set()
    in_code = {place for block in blocks for node in block.walk() if node.type == "fence" for place in md.span(node)}
    for task in tasks:
        if _read_section(listing, task, lines, in_code, keys):
            accounted_for.update(task.span)
    for block in blocks:
        span = md.span(block)
        if span.start not in in_tasks and block.type not in ("heading", "hr"):
            md.report_block(listing, lines, span, "under no task's heading")
        elif block.type == "fence":  # a fence that was never closed swallows the tasks after it
            for place in span:
                if lines[place].startswith("#") and _TASK.match(lines[place]):
                    listing.remark(place + 1, f"inside a code block, so not a task: {excerpt(lines[place])}")
    md.report_open_boxes(listing, lines, accounted_for, "not under the heading of an open task")
    return listing


def _read_section(
    listing: Listing, section: _Section, lines: list[str], in_code: set[int], earlier_keys: Counter[str]
) -> bool:
    """Add it or skip it, and say whether it was added."""
    body = lines[section.span.start + 1 : section.span.stop]
    while body and (not body[-1] or re.match(md.RULER, body[-1])):
        body.pop()
    heading = md.ITEM.match(f"- {section.title}")
    title, note = (heading["text"].strip() if heading else section.title), "\n".join(body)
    keys = tuple(key for key in md.keys_of(title) if key not in earlier_keys)
    waits_for = md.dependencies_in(f"{title}\n{note}", earlier_keys)
    item = Item(line=section.span.start + 1, title=title, note=note, keys=keys, waits_for=waits_for)
    earlier_keys.update(md.keys_of(title))
    prose = [lines[place] for place in section.span[1:] if place not in in_code]
    boxes = [box for line in prose if (box := md.ITEM.match(line)) and box["box"]]
    statuses = [*_STATUS_LINE.findall("\n".join(prose))[:1], *map("".join, _STATUS_IN_TITLE.findall(title))]
    if heading and md.is_ticked(heading):
        listing.skip(item, "ticked")
    elif boxes and all(map(md.is_ticked, boxes)):
        listing.skip(item, "every box under it is ticked")
    else:
        status = next(filter(is_closed, statuses), "")
        add_or_skip(listing, item, status, shorten_title=True)
        return not status
    return False


def are_headings_the_tasks(text: str) -> Literal["probably", "possibly", "no"]:
    lines = md.split_lines(text)
    headings = [line for line in lines if _ANY_HEADING.match(line)]
    # Parsing is slow, so a long list that has only a title is ruled out first.
    if len(headings) < 2 and not any(_TASK.match(line) or "[" in line for line in headings):
        return "no"
    sections = _sections(lines, md.blocks(lines))
    boxes = {place for place, line in enumerate(lines) if (item := md.ITEM.match(line)) and item["box"]}
    if tasks := _named(sections, _TASK):
        inside = boxes.intersection(place for task in tasks for place in task.span)
        boxes_are_tasks = 2 * len(inside) < len(boxes) or any(_SPEC_KIT_TASK.search(lines[place]) for place in inside)
        return "possibly" if boxes_are_tasks else "probably"
    if len(steps := _named(sections, _STEP)) > 1:
        # Steps that hold nothing but a list may only be groups of todos.
        has_text = any(not step.first_block.endswith("_list") for step in steps)
        return "probably" if has_text and not boxes else "possibly"
    tasks = _at_commonest_level(sections)
    if boxes or len(tasks) < 2 or any(task.first_block != "paragraph" for task in tasks):
        return "no"
    bodies = [line for task in tasks for line in lines[task.span.start + 1 : task.span.stop] if line]
    is_prose = not any(map(md.ITEM.match, bodies)) and all(_ends_a_sentence(lines, task) for task in tasks)
    return "probably" if is_prose or all(_NUMBERED.match(task.title) for task in tasks) else "possibly"


def _ends_a_sentence(lines: list[str], section: _Section) -> bool:
    return any(lines[place].endswith((".", "。")) for place in section.span[1:])


def _sections(lines: list[str], blocks: list[SyntaxTreeNode]) -> list[_Section]:
    """Begun by "#" headings, or by bold lines that name a task. A row of dashes under a line is only a divider."""
    sections: list[_Section] = []
    next_start = dict.fromkeys(range(1, _BOLD_LEVEL + 1), len(lines))
    """For each level, where the next heading of that level or above begins."""
    following = ""
    for block in reversed(blocks):
        start, title, level = md.span(block).start, "", 0
        if block.type == "heading" and block.markup.startswith("#"):
            title, level = block.children[0].content, len(block.markup)
        elif (bold := _BOLD_LINE.fullmatch(lines[start])) and _TASK.match(bold[1]):
            title, level = bold[1], _BOLD_LEVEL
        if level:
            sections.append(_Section(title, level, range(start, next_start[level]), following))
            next_start |= dict.fromkeys(range(level, _BOLD_LEVEL + 1), start)
        following = block.type
    return [section for section in reversed(sections) if section.title]


def _named(sections: list[_Section], name: re.Pattern[str]) -> list[_Section]:
    """The outermost headings such as "Task 2: ...", or with a box."""
    tasks: list[_Section] = []
    for section in sections:
        heading = md.ITEM.match(f"- {section.title}")
        has_box = heading and (heading["box"] or "").startswith("[")
        is_task = has_box or name.match(heading["text"] if heading else section.title)
        # A page's own title, such as "# Task 12: Loans", names the whole list and not one task in it.
        is_page_title = section is sections[0] and section.level == 1 and section.span.stop == sections[-1].span.stop
        if is_task and not is_page_title and not (tasks and section.span.start in tasks[-1].span):
            tasks.append(section)
    return tasks


def _at_commonest_level(sections: list[_Section]) -> list[_Section]:
    counts = Counter(section.level for section in sections)
    level = max(counts, key=lambda level: (counts[level], level), default=0)
    return [section for section in sections if section.level == level]
