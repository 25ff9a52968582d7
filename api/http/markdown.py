"""A model's reply as HTML that is safe to put in the page: no raw HTML, no images, no script links."""

from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

FORMATTED_CHARACTERS = 20_000
"""Markdown costs seconds of CPU for each megabyte, so what a reply has beyond this is shown as plain text."""


def _fit_the_board(state: StateCore) -> None:
    for token in state.tokens:
        # The board's content security policy forbids style attributes, which is how table cells come aligned.
        if style := token.attrs.pop("style", None):
            token.attrs["align"] = str(style).removeprefix("text-align:")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}


_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
_markdown.core.ruler.push("fit_the_board", _fit_the_board)


def render_markdown(text: str) -> str:
    if len(text) <= FORMATTED_CHARACTERS:
        return _render(text)
    end = text.rfind("\n", 0, FORMATTED_CHARACTERS) + 1
    return f"{_render(text[:end])}<pre><code>{escape(text[end:])}</code></pre>\n"


@lru_cache(maxsize=64)
def _render(text: str) -> str:
    """Cached, because the board asks for a todo's rounds again each time that the todo changes."""
    return str(_markdown.render(text))
