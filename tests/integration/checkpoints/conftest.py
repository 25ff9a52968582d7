"""The real actors, checkpoint store, files and git. Only DSH and the clock are simulated, which makes these quick."""

from contextlib import suppress

import pytest
import trio

from dsh_queue.actors.checkpoints import local_disk
from dsh_queue.actors.checkpoints.local_disk import LocalDisk
from dsh_queue.actors.rules.record import to_dict
from tests.integration.dsh.directives import write
from tests.simulation.actors.desk import Desk
from tests.simulation.disk import Killed
from tests.simulation.stage import Stage
from tests.support.project import Project


class InlineDisk(LocalDisk):
    async def in_thread(self, work):
        """The mock clock would race ahead while a real thread worked."""
        await trio.lowlevel.checkpoint()
        with suppress(Killed):
            return work()
        return await trio.sleep_forever()


class ProjectDesk(Desk):
    def __init__(self, stage, project):
        super().__init__(stage)
        self.project, self._scripts = project, []
        self.dsh.write_file = lambda directory, number, _: self._scripts[int(number)](Project(project / directory))

    def doing(self, edits):
        """A note that makes the model write a dict of files, or run a shell command."""
        self._scripts.append(lambda there: there.shell(edits) if isinstance(edits, str) else there.write(edits))
        return write(str(len(self._scripts) - 1), "")

    async def run(self, edits, title="Task", *, within=None, then="", **fields):
        self.machine.directories.add(directory := str(within or self.project))
        todo_id = await self.add(title, directory, note=f"{self.doing(edits)} {then}", **fields)
        await trio.sleep(30)
        return todo_id

    async def send_back(self, todo_id, edits):
        await self.do("sendBack", id=todo_id, suggestion=self.doing(edits))
        assert await self.state(todo_id, after=30) == ["review"]

    async def configure(self, **settings):
        self.machine.directories.add(str(self.project))
        await self.do("configure", queueKey=f"workspace:{self.project}", **settings)

    async def refused(self, action, **fields):
        """Also checks that nothing in the directory has changed."""
        before = self.project.state()
        reply = await self.stage.send(action, **fields)
        assert not reply["ok"] and self.project.state() == before, reply
        return reply

    @property
    def changes(self):
        return self.stage.system.changes

    async def diff(self, todo_id, **which):
        return to_dict(await self.changes.diff(todo_id, **which))

    async def files(self, todo_id, **which):
        return {file["path"]: file for file in (await self.diff(todo_id, **which))["files"]}

    async def kinds(self, todo_id, **which):
        return {path: file["change"] for path, file in (await self.files(todo_id, **which)).items()}

    async def lines(self, todo_id, path, **which):
        hunks = (await self.files(todo_id, **which))[path]["hunks"]
        return [line for hunk in hunks for line in hunk["lines"] if line[0] != " "]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve() / "project")


@pytest.fixture
async def desk(nursery, tmp_path, project, monkeypatch):
    """A test that uses it must also name `autojump_clock`."""
    monkeypatch.setattr(local_disk, "_check_cancelled", lambda: None)
    stage = Stage(nursery, 0)
    stage.disk = InlineDisk(tmp_path / "home")
    stage.start_service()
    return ProjectDesk(stage, project)
