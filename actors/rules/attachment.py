"""A file that goes to the model with a todo or with its feedback."""

import re

from dsh_queue.actors.rules.record import record

_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


@record
class Attachment:
    id: str
    name: str
    bytes: int
    image_type: str = ""
    """The media type, if it is one of the four kinds of image that DSH shows to a model. None of them holds script."""


def image_type_of(content: bytes) -> str:
    """By the content, since a name can be wrong or missing."""
    return next((kind for kind, start in _IMAGE_SIGNATURES.items() if re.match(start, content, re.DOTALL)), "")
