"""The DSH that this service runs for a user who has none of their own.

It is started in a session of its own, with its output in a file, so that it works on if this service is killed. The
next service finds it by its command line. A pid file could be written too late or be out of date, and we would
then start a second DSH on the same home, which would not see the first one's sessions.
"""

import logging
import socket
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import trio

from dsh_queue.actors.dsh import launch
from dsh_queue.actors.host.platform import DETACHED, is_alive

log = logging.getLogger(__name__)

FIRST_DELAY, LONGEST_DELAY = 0.5, 60.0
STEADY_SECONDS = 60
"""A DSH that lived this long was not crashing at start, so the back-off begins again."""
START_SECONDS = 120
STOP_SECONDS = 1.0
# A DSH left by a killed service is not our child, so we cannot wait for its exit and have to poll.
HEARTBEAT_SECONDS = 1.0


class EmbeddedDsh:
    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self.launch_url = ""
        """Empty unless DSH is up."""
        self._home = folder / "home"
        self._output = folder / "output"
        self._port_file = folder / "port"
        self._mark = folder / "patch.yml"
        """An empty patch. On DSH's command line, it tells this folder's DSH from any other."""
        self._environment = {**environment, "DSH_HOME": str(self._home)}
        self._process: psutil.Process | None = None

    async def keep_running(self, bridge_patch: Path, on_ready: Callable[[str], None]) -> None:
        """Pass on DSH's launch address each time it comes up. Cancelling this leaves DSH running: see `stop`."""
        delay = FIRST_DELAY
        while True:
            started = trio.current_time()
            try:
                ending = await self._run_once(bridge_patch, on_ready)
            except (OSError, psutil.Error) as error:
                ending = f"could not be started ({error})"
            await self.stop()
            if trio.current_time() - started > STEADY_SECONDS:
                delay = FIRST_DELAY
            log.warning("the embedded DSH %s; starting it again in %g s", ending, delay)
            await trio.sleep(delay)
            delay = min(delay * 2, LONGEST_DELAY)

    async def stop(self) -> None:
        """End the DSH of this folder, whoever started it. DSH records a turn in progress as interrupted."""
        self.launch_url = ""
        with trio.CancelScope(shield=True), suppress(psutil.NoSuchProcess):
            process, self._process = self._process or await self._find(), None
            if process and is_alive(process):
                process.terminate()
                with trio.move_on_after(STOP_SECONDS):
                    await _wait_for_end(process, 0.02)
                process.kill()

    async def _run_once(self, bridge_patch: Path, on_ready: Callable[[str], None]) -> str:
        process = self._process = await self._find() or self._spawn(bridge_patch)
        with trio.move_on_after(START_SECONDS):
            while is_alive(process) and not (url := launch.launch_url_in(self._read_output())):
                await trio.sleep(0.05)
        if not (is_alive(process) and url):
            return f"did not start (its output is in {self._output}): {self._read_output()[-500:].strip()}"
        self.launch_url = url
        with suppress(OSError):  # on a full disk, the next start may get another port
            self._port_file.write_text(str(urlsplit(url).port))
        log.info("the embedded DSH is up, as process %d", process.pid)
        on_ready(url)
        await _wait_for_end(process, HEARTBEAT_SECONDS)
        return "stopped"

    async def _find(self) -> psutil.Process | None:
        if not self._mark.exists():
            return None
        return await trio.to_thread.run_sync(_process_with_patch, self._mark)

    def _spawn(self, bridge_patch: Path) -> psutil.Process:
        self._home.mkdir(0o700, parents=True, exist_ok=True)
        self._mark.write_text("[]\n")
        self._output.touch(0o600)  # DSH prints its token
        with self._output.open("wb") as output:
            return psutil.Popen(
                launch.command(self._free_port(), [bridge_patch, self._mark]),
                env=self._environment,
                cwd=self._home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **DETACHED,
            )

    def _free_port(self) -> int:
        """Last time's port, so that bookmarks and logins hold; or 0, for DSH to pick one."""
        try:
            port = int(self._port_file.read_text())
            socket.create_server(("127.0.0.1", port)).close()
        except (OSError, ValueError, OverflowError):
            return 0
        return port

    def _read_output(self) -> str:
        return self._output.read_text("utf-8", "replace")


def _process_with_patch(patch: Path) -> psutil.Process | None:
    def is_ours(process: psutil.Process) -> bool:
        words = process.info["cmdline"] or []
        return ("--patch", str(patch)) in pairwise(words) and process.info["username"] == user

    user = psutil.Process().username()
    found = filter(is_ours, psutil.process_iter(["cmdline", "username", "create_time"]))
    # For an instant, each child that DSH forks has the same command line.
    return min(found, key=lambda process: process.info["create_time"], default=None)


async def _wait_for_end(process: psutil.Process, interval: float) -> None:
    while is_alive(process):
        await trio.sleep(interval)
