"""A small program that runs one check command, and ends every process that the command started.

It reads one line of JSON, `{command, directory, environment}`, from its input. The processes are ended when the command
exits, and also when that input closes. The service holds the other end, so this happens even if the service is killed,
and no check goes on writing in a directory that another todo has been given.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from dsh_queue.actors.host import platform

SHELL_NAME = "dsh-queue-check"
"""The shell puts this before its own complaints, which tells them from those of a script that it runs."""
CANNOT_EXECUTE = 126


def supervise() -> int:
    job = json.loads(sys.stdin.buffer.readline())
    tree = platform.ProcessTree()
    try:
        shell = subprocess.Popen(
            platform.shell_command(job["command"], SHELL_NAME, job["environment"]),
            cwd=job["directory"],
            env=job["environment"] | tree.environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,  # so that `kill 0` in the command does not reach this process
        )
    except (OSError, ValueError) as error:
        os.write(1, f"{SHELL_NAME}: {error}\n".encode(errors="replace"))
        return CANNOT_EXECUTE
    threading.Thread(target=_kill_at_end_of_input, args=(shell.pid,), daemon=True).start()
    try:
        return tree.wait_for(shell)
    finally:
        tree.end(shell.pid)


def _kill_at_end_of_input(pid: int) -> None:
    with suppress(OSError):
        os.read(0, 1)  # not sys.stdin, whose lock this thread would still hold at exit
    platform.kill_group(pid)


if __name__ == "__main__":
    sys.exit(supervise())
