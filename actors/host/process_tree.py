"""Running one command so that all it starts can be ended, including daemons that leave their parent and their group.

Making a `ProcessTree` changes the whole process that makes it, so only the check's supervisor does.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

if sys.platform == "win32":
    import ctypes

    class ProcessTree:
        """This process joins a job, as then do all that it starts. Windows ends them when this process exits."""

        def __init__(self, command: str | Sequence[str], directory: str, environment: Mapping[str, str]) -> None:
            _join_job_that_ends_with_us()
            ctypes.windll.kernel32.SetConsoleOutputCP(_UTF_8)  # the code page in which cmd.exe writes to a pipe
            self._root = subprocess.Popen(command, cwd=directory, env=environment, stdin=subprocess.DEVNULL)

        def wait(self) -> int:
            return self._root.wait()

        def interrupt(self) -> None:
            self._root.kill()

        def end(self) -> None:
            """Nothing is left to do: the job ends with this process."""

    _UTF_8 = 65001
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows, of which only the flags are used."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", ctypes.c_uint32), ("rest", ctypes.c_int64 * 15))

    def _join_job_that_ends_with_us() -> None:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job, this_process = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(-1)
        limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
        if not (
            kernel.SetInformationJobObject(
                job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            and kernel.AssignProcessToJobObject(job, this_process)
        ):
            raise ctypes.WinError(ctypes.get_last_error())

else:

    class ProcessTree:
        """Linux hands orphans to this process. Elsewhere they are recognised by a variable that they inherit."""

        def __init__(self, command: str | Sequence[str], directory: str, environment: Mapping[str, str]) -> None:
            self._mark = {"DSH_QUEUE_CHECK": os.urandom(8).hex()}
            self._adopts_orphans = _adopt_orphans()
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that `end` is still called
            self._root = subprocess.Popen(
                command,
                cwd=directory,
                env={**environment, **self._mark},
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # so that `kill 0` in the command does not reach this process
            )

        def wait(self) -> int:
            """The command's exit code as a shell gives it. Orphans that exit meanwhile are reaped, as init would do."""
            while (ended := os.wait())[0] != self._root.pid:
                pass
            self._root.returncode = code = os.waitstatus_to_exitcode(ended[1])
            return code if code >= 0 else 128 - code

        def interrupt(self) -> None:
            """Make `wait` return."""
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._root.pid, signal.SIGKILL)

        def end(self) -> None:
            """Kill everything, again and again in case one was forking. Another user's process has to be left."""
            self.interrupt()
            deadline = time.monotonic() + _ENDING_SECONDS
            while (_has_children() or not self._adopts_orphans) and self._kill_all() and time.monotonic() < deadline:
                time.sleep(0.01)

        def _kill_all(self) -> bool:
            """False if there was nothing to kill."""
            import psutil  # most checks leave nothing behind, and need not wait for this import

            found = psutil.Process().children(recursive=True)
            if not self._adopts_orphans:
                everyone = psutil.process_iter(["environ"])
                found += [each for each in everyone if self._mark.items() <= (each.info["environ"] or {}).items()]
            killed = False
            for process in found:
                with suppress(psutil.Error):
                    process.kill()
                    killed = True
            return killed

    _PR_SET_CHILD_SUBREAPER = 36
    _ENDING_SECONDS = 5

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
