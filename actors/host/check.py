"""Running the user's check command: bounded in time and output, without our secrets, and leaving nothing behind."""

import os
import signal
import subprocess
from contextlib import suppress

import trio

from dsh_queue.actors.host.environment import without_secrets
from dsh_queue.actors.rules.rounds import CheckResult

OUTPUT_BYTES = 16_000

# The first child only waits for our end of a pipe to close, and then kills the group. So even if this service is killed
# outright, no check goes on working in a directory whose lease has gone.
_LAUNCHER = """
exec 3<&0 </dev/null
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$1" 3<&-
"""


async def run_check(command: str, directory: str, limit_ms: int) -> CheckResult:
    began = trio.current_time()
    try:
        process = await trio.lowlevel.open_process(
            ["/bin/sh", "-c", _LAUNCHER, "check", command],
            cwd=directory,
            env=without_secrets(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        return CheckResult(command=command, exit_code=None, output=f"It could not be started: {error}")
    assert process.stdio
    tail = _Tail()
    async with process.stdio, trio.open_nursery() as nursery:
        nursery.start_soon(tail.read, process.stdio)
        try:
            with trio.move_on_after(limit_ms / 1000) as limit:
                await process.wait()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with trio.CancelScope(shield=True):
                await process.wait()
        nursery.cancel_scope.relative_deadline = 1  # a daemon that left the group may hold the pipe open for ever
    ending = f"\n[Stopped at the time limit of {limit_ms / 1000:g} s]" if limit.cancelled_caught else ""
    return CheckResult(
        command=command,
        exit_code=None if limit.cancelled_caught else process.returncode,
        output=tail.kept.decode(errors="replace") + ending,
        cut=tail.cut,
        duration_ms=round((trio.current_time() - began) * 1000),
    )


class _Tail:
    kept = b""
    cut = False

    async def read(self, stream: trio.abc.ReceiveStream) -> None:
        async for chunk in stream:
            self.cut = self.cut or len(self.kept) + len(chunk) > OUTPUT_BYTES
            self.kept = (self.kept + chunk)[-OUTPUT_BYTES:]
