"""What differs between Linux, macOS and Windows.

Two larger differences have modules of their own: `process_tree.py`, and `api/server/managers` for starting at login.
"""

import os
import re
import shlex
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

SHELL_NAME = "dsh-queue-check"
"""A POSIX shell puts this before its own complaints, which tells them from those of a script that it runs."""
CANNOT_EXECUTE = 126

DETACHED: dict[str, Any]
"""Arguments for `Popen` with which the child is not ended by Ctrl-C in our terminal, or by its closing."""

if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

    def quoted(word: str) -> str:
        return word if re.fullmatch(r"[\w:\\/.-]+", word) else f'"{word}"'

    def shell_command(command: str, environment: Mapping[str, str]) -> str:
        """cmd.exe would run only the first line of several, and so pass a check that it had half read."""
        one_line = " && ".join(filter(None, map(str.strip, command.splitlines())))
        return f'"{environment.get("COMSPEC", "cmd.exe")}" /d /s /c "{one_line}"'

    def could_not_start(command: str, exit_code: int, output: str) -> bool:
        """cmd.exe has no exit code of its own for a missing program, so this reads its English or Chinese message."""
        missing = re.findall(r"(?<!\S)'([^'\n]+)'.*(?:internal or external command|内部或外部命令)", output)
        return output.startswith(SHELL_NAME) or any(name in command for name in missing)

    def stop_signals() -> list[signal.Signals]:
        """Windows ends a process as soon as its handler for a closed console returns, so ours waits for the exit."""
        import ctypes

        def on_console_event(event: int) -> bool:
            if event == _CTRL_CLOSE_EVENT:
                signal.raise_signal(signal.SIGTERM)
                time.sleep(5)
            return event == _CTRL_CLOSE_EVENT

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_console_event)
        _handlers_in_use.append(handler)  # or it would be freed while Windows still points to it
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
        return [signal.SIGINT, signal.SIGTERM, signal.SIGBREAK]

    _CTRL_CLOSE_EVENT = 2
    _handlers_in_use: list[object] = []

else:
    DETACHED = {"start_new_session": True}

    def quoted(word: str) -> str:
        return shlex.quote(word)

    def shell_command(command: str, environment: Mapping[str, str]) -> list[str]:
        """Bash where there is one, since that is what people write: to Debian's sh, `false &>/dev/null` succeeds."""
        bash = shutil.which("bash", path=environment.get("PATH")) or shutil.which("bash", path=os.defpath)
        return [bash or "/bin/sh", "-c", "--", command, SHELL_NAME]

    def could_not_start(command: str, exit_code: int, output: str) -> bool:
        """The exit code alone proves nothing: a test script passes it on, and the model may be able to mend that."""
        cannot_run = rf"^({SHELL_NAME}|(\S*/)?(env|timeout)): "
        bad_syntax = rf"^{SHELL_NAME}: (-c: |\d+: Syntax error)"
        sign = {2: bad_syntax, CANNOT_EXECUTE: cannot_run, 127: cannot_run}.get(exit_code)
        return bool(sign and re.search(sign, output, re.MULTILINE))

    def stop_signals() -> list[signal.Signals]:
        """A closed terminal should take the embedded DSH with it, unless nohup said otherwise."""
        hangs_up = signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
        return [signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * hangs_up]


def real_path(path: str) -> str:
    """The one spelling of a folder, whatever links, letter case, slashes or drive alias it was typed with."""
    if sys.platform == "win32":
        # Python keeps the prefix for long paths only if it was typed.
        path = re.sub(r"^[\\/]{2}\?[\\/](?=[A-Za-z]:)", "", path)
    path = os.path.realpath(path)
    if sys.platform == "darwin":  # where realpath keeps the case that was typed
        import fcntl

        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                path = os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
            finally:
                os.close(descriptor)
    return path


def replace_file(draft: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Windows refuses to rename over a file that is open, as it is for a moment while a reader or scanner has it."""
    for _ in range(20 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(0.05)
    return os.replace(draft, target)


def is_alive(process: "psutil.Process") -> bool:
    import psutil

    if isinstance(process, psutil.Popen):
        return process.poll() is None
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
