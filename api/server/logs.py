"""Where log lines go: warnings to the terminal, and everything to a file in the home folder."""

import logging
import re
from logging.handlers import RotatingFileHandler
from pathlib import Path

from dsh_queue.api.home import LOG_FILE

TOKEN_IN_URL = re.compile(r"(?<=token=)[^\s&'\"]+")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the token of any address in it, and with nothing that a terminal would obey."""
    return CONTROL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], TOKEN_IN_URL.sub("[hidden]", text))


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def start_logging(home: Path) -> None:
    terminal = logging.StreamHandler()
    # A critical error ends the service, which then prints its own one-line reason instead of the traceback.
    terminal.addFilter(lambda record: logging.WARNING <= record.levelno < logging.CRITICAL)
    file = RotatingFileHandler(home / LOG_FILE, maxBytes=5 * 2**20, backupCount=2, encoding="utf-8", delay=True)
    for handler in (terminal, file):
        handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    # Libraries stay at WARNING: below it, httpx logs every address it asks for.
    logging.basicConfig(level=logging.WARNING, handlers=[terminal, file], force=True)
    logging.getLogger("dsh_queue").setLevel(logging.INFO)
    logging.raiseExceptions = False  # a full disk is reported where a write is refused, not once for each log line
