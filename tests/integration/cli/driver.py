"""Running `dsh-queue`: in this process, which is quick, or in its own, for signals, pipes and terminals."""

import json
import os
import pty
import select
import subprocess
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

from typer.testing import CliRunner

from dsh_queue.api.cli.app import app
from dsh_queue.api.cli.output import terminal
from tests.support import DSH_QUEUE, eventually
from tests.support.process import clean_environment
from tests.support.waiting import DEADLINE


class Cli:
    def __init__(self, home, service=None):
        self.home = home
        self.service = service

    def __call__(self, *args, exits=0, stdin=None, columns=None):
        terminal.console.cache_clear()
        env = {"DSH_QUEUE_HOME": str(self.home), "COLUMNS": columns and str(columns), "FORCE_COLOR": None}
        result = CliRunner().invoke(app, list(map(str, args)), input=stdin, env=env, catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def add(self, *args):
        return self.json("add", *args)["todo"]["id"]

    def todos(self):
        """Those of the current directory's queue."""
        return self.json("list", "-w", Path.cwd())["todos"]

    def environment(self, **more):
        return clean_environment(DSH_QUEUE_HOME=str(self.home), COLUMNS=None, NO_COLOR=None, **more)

    def in_subprocess(self, *args, **env):
        return subprocess.run(
            [DSH_QUEUE, *args], env=self.environment(**env), capture_output=True, text=True, timeout=DEADLINE
        )

    @contextmanager
    def running(self, *args, columns=None):
        """With `columns`, in a terminal that wide; otherwise into a pipe."""
        ours, theirs = pty.openpty() if columns else os.pipe()
        if columns:
            termios.tcsetwinsize(theirs, (40, columns))
        env = self.environment(TERM="xterm")
        process = subprocess.Popen([DSH_QUEUE, *args], env=env, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
        os.close(theirs)
        try:
            yield Running(process, ours)
        finally:
            process.kill()
            process.wait()
            os.close(ours)


class Running:
    def __init__(self, process, output):
        self.process = process
        self._output = output
        self._seen = b""

    @property
    def text(self):
        with suppress(OSError):  # a terminal reports its end as an error
            while select.select([self._output], [], [], 0)[0] and (more := os.read(self._output, 65536)):
                self._seen += more
        return self._seen.decode(errors="replace")

    def wait_for(self, words):
        eventually(lambda: words in self.text, lambda: f"{words!r} in {self.text!r}")

    def exit_code(self):
        eventually(lambda: self.text is not None and self.process.poll() is not None, lambda: self.text)
        return self.process.returncode
