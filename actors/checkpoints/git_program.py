"""Running the user's own `git` in their repository, so that their identity, filters, hooks and signing apply."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import psutil

from dsh_queue.actors.checkpoints.entries import Entry
from dsh_queue.actors.host.environment import without_secrets
from dsh_queue.actors.rules.refusal import Refusal

TIME_LIMIT_MINUTES = 10
OUTPUT_BYTES = 16_000
LOOK_SECONDS = 0.2

_POINTING_ELSEWHERE = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}


class Git:
    """Also the repository's `Blobs`. Whatever goes wrong is raised as a `Refusal`."""

    def __init__(self, top: str, check_cancelled: Callable[[], None]) -> None:
        self._top, self._check_cancelled = top, check_cancelled
        inherited = without_secrets(os.environ)  # a hook can be a file that the model wrote
        self._environment = {name: value for name, value in inherited.items() if name not in _POINTING_ELSEWHERE}

    def read(self, blob: str) -> bytes:
        return self.run("cat-file", "blob", blob)

    def write(self, content: bytes, *, filtered_as: str = "") -> str:
        how = f"--path={filtered_as}" if filtered_as else "--no-filters"
        return self.run("hash-object", "-w", "--stdin", how, given=content).decode().strip()

    def ask(self, *arguments: str, given: bytes = b"") -> str:
        """For the commands that answer "no" or "none" by exiting with 1."""
        return os.fsdecode(self.run(*arguments, given=given, allowed=(0, 1))).rstrip("\n")

    def empty_blob(self) -> str:
        return self.ask("hash-object", "--stdin")

    def descends_from(self, commit: str, ancestor: str) -> bool:
        """An empty name stands for the time before the first commit."""
        if not ancestor:
            return True
        both_exist = commit and self.ask("rev-parse", "--quiet", "--verify", f"{ancestor}^{{commit}}")
        return bool(both_exist) and self.ask("merge-base", commit, ancestor) == ancestor

    def entries_of(self, commit: str) -> dict[str, Entry]:
        rows = self._rows("ls-tree", "-r", "-z", commit) if commit else []
        return {path: Entry(blob, int(mode, 8)) for (mode, _, blob), path in rows}

    def index(self) -> dict[str, Entry]:
        rows = self._rows("ls-files", "--stage", "-z")
        if any(stage != "0" for (_, _, stage), _ in rows):
            raise Refusal("wrong-state", "the repository has unresolved conflicts; resolve them first")
        return {path: Entry(blob, int(mode, 8)) for (mode, blob, _), path in rows}

    def update_index(self, entries: Mapping[str, Entry | None], **variables: str) -> None:
        no_blob = "0" * len(self.empty_blob())  # its length depends on the repository's hash
        rows = sorted(entries.items(), key=lambda row: row[1] is not None)
        lines = (f"{entry.mode:o} {entry.id}\t{path}\0" if entry else f"0 {no_blob}\t{path}\0" for path, entry in rows)
        self.run("update-index", "-z", "--index-info", given=os.fsencode("".join(lines)), variables=variables)

    def run(
        self,
        *arguments: str,
        given: bytes = b"",
        allowed: tuple[int, ...] = (0,),
        variables: Mapping[str, str] | None = None,
    ) -> bytes:
        # Files, not pipes: a daemon that a hook starts would hold a pipe open for ever.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(given)
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", *arguments],
                    cwd=self._top,
                    env=self._environment | dict(variables or {}),
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,  # with no terminal, a prompt for a passphrase fails and does not hang
                )
            except OSError as error:
                raise Refusal("commit-failed", f"git could not be started: {error}") from None
            in_time = self._wait(process)
            stdout.seek(0), stderr.seek(0)
            if in_time and process.returncode in allowed:
                return stdout.read()
            output = (stdout.read() + stderr.read())[-OUTPUT_BYTES:].decode(errors="replace").strip()
        ending = "failed" if in_time else f"was stopped after {TIME_LIMIT_MINUTES} minutes"
        raise Refusal(
            "commit-failed", f"git {arguments[0]} {ending}" + (f":\n{output}" if output else ""), output=output
        )

    def wait_for_command_with(self, argument: str) -> None:
        """One that an earlier service began. It is left to finish, since a hook may have put the user's work aside."""
        for process in psutil.process_iter(["cmdline"]):
            if argument in (process.info["cmdline"] or ()) and not self._in_time(partial(_has_ended, process)):
                _end(process.pid)

    def _wait(self, process: "subprocess.Popen[bytes]") -> bool:
        def has_ended() -> bool:
            with suppress(subprocess.TimeoutExpired):
                process.wait(LOOK_SECONDS)
            return process.returncode is not None

        try:
            return self._in_time(has_ended)
        finally:
            if process.poll() is None:
                _end(process.pid)
                process.wait()

    def _in_time(self, has_ended: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + TIME_LIMIT_MINUTES * 60
        while time.monotonic() < deadline:
            if has_ended():
                return True
            self._check_cancelled()
        return False

    def _rows(self, *arguments: str) -> list[tuple[list[str], str]]:
        lines = (line.partition("\t") for line in os.fsdecode(self.run(*arguments)).split("\0") if line)
        return [(fields.split(), path) for fields, _, path in lines]


def _has_ended(process: psutil.Process) -> bool:
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    time.sleep(LOOK_SECONDS)
    with suppress(psutil.Error):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def _end(pid: int) -> None:
    """End git and its hooks: gently at first, so that git removes its lock files."""
    with suppress(psutil.Error):
        git = psutil.Process(pid)
        members = [git, *git.children(recursive=True)]
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for member in members:
                with suppress(psutil.Error):
                    end(member)
            _, members = psutil.wait_procs(members, timeout=2)
