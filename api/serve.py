"""Run the service from Python, as `dsh-queue serve` does."""

from dsh_queue.api.server.process import serve
from dsh_queue.api.server.startup import ServeOptions

__all__ = ["ServeOptions", "serve"]
