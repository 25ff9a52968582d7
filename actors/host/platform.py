"""Everything that differs between Linux, macOS and Windows."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

_PR_SET_CHILD_SUBREAPER = 36
_MARK = "DSH_QUEUE_CHECK"
_ENDING_SECONDS = 5

DETACHED: dict[str, Any] = {"start_new_session": True}
"""Arguments for `Popen` with which the child is not ended by Ctrl-C in our terminal, or by its closing."""


def is_alive(process: "psutil.Process") -> bool:
    import psutil

    if isinstance(process, psutil.Popen):
        return process.poll() is None
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def shell_command(command: str, name: str, environment: Mapping[str, str]) -> list[str]:
    """Bash where there is one, since that is what people write: to Debian's sh, `false &>/dev/null` succeeds."""
    bash = shutil.which("bash", path=environment.get("PATH")) or shutil.which("bash", path=os.defpath)
    return [bash or "/bin/sh", "-c", "--", command, name]


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


class ProcessTree:
    """Keeps track of all that this process starts from now on, including daemons that leave their parent and group.

    Linux hands such orphans to this process. Elsewhere they are recognised by a variable that they inherit.
    """

    def __init__(self) -> None:
        self.environment = {_MARK: os.urandom(8).hex()}
        """To be added to the environment of each child."""
        self._adopts_orphans = _adopt_orphans()
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that `end` is still called

    def wait_for(self, child: "subprocess.Popen[bytes]") -> int:
        """Its exit code as a shell gives it. Orphans that exit meanwhile are reaped, as init would do."""
        while (ended := os.wait())[0] != child.pid:
            pass
        child.returncode = code = os.waitstatus_to_exitcode(ended[1])
        return code if code >= 0 else 128 - code

    def end(self, leader: int) -> None:
        """Kill everything, again and again in case one was forking. Another user's process has to be left."""
        kill_group(leader)
        deadline = time.monotonic() + _ENDING_SECONDS
        while (_has_children() or not self._adopts_orphans) and self._kill_all() and time.monotonic() < deadline:
            time.sleep(0.01)

    def _kill_all(self) -> bool:
        """False if there was nothing to kill."""
        import psutil  # most checks leave nothing behind, and need not wait for this import

        found = psutil.Process().children(recursive=True)
        if not self._adopts_orphans:
            everyone = psutil.process_iter(["environ"])
            found += [each for each in everyone if self.environment.items() <= (each.info["environ"] or {}).items()]
        killed = False
        for process in found:
            with suppress(psutil.Error):
                process.kill()
                killed = True
        return killed


def _adopt_orphans() -> bool:
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def _has_children() -> bool:
    """Reaps those that have exited."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True
