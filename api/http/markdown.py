"""A model's reply as HTML that is safe to put in the page: no raw HTML, no images, no script links."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore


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
    return str(_markdown.render(text))
