"""DeepSeek's own DSH on loopback, talking to the scripted model, with a client that acts as its user."""

import atexit
import shutil
import tempfile
import uuid
from functools import cache
from pathlib import Path

import httpx

from dsh_queue.actors.dsh import launch
from tests.support.process import Process, clean_environment
from tests.support.waiting import DEADLINE


class DshError(Exception):
    pass


@cache
def executable_for_sandbox():
    """DSH runs a workflow by starting itself inside bubblewrap, which hides /tmp and any checkout that is there."""
    executable = launch.executable().resolve()
    if not executable.is_relative_to("/tmp"):
        return executable
    folder = tempfile.mkdtemp(prefix="dsh-queue-tests-", dir="/var/tmp")
    atexit.register(shutil.rmtree, folder)
    shutil.copytree(executable.parent, folder, dirs_exist_ok=True)
    return Path(folder, executable.name)


class RealDsh(Process):
    """`env` adds variables, or removes those it sets to None, such as DEEPSEEK_API_KEY."""

    def __init__(self, home, model, *, patches=(), flags=(), env=None):
        super().__init__(home / "output.log")
        self.home = home
        self.patches = patches
        self.flags = flags
        self.env = launch.scripted_environment(model.url) | {"DSH_HOME": home} | (env or {})
        self.port = 0

    def start(self):
        command = [str(executable_for_sandbox()), *launch.command(self.port, self.patches)[1:], *self.flags]
        env = clean_environment(**self.env)
        self.launch_url = self._spawn(command, env=env, cwd=self.home, ready=launch.launch_url_in)
        self.url, self.token = self.launch_url.split("/?token=")
        self.port = httpx.URL(self.url).port
        limits = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=self.url, timeout=DEADLINE, trust_env=False, limits=limits)
        self.cookie = self.http.get(self.launch_url).headers["set-cookie"].partition(";")[0]
        return self

    def call(self, endpoint, **args):
        envelope = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": endpoint, "payload": {"args": args}}
        result = self.http.post(f"/api/{endpoint}", json=envelope).raise_for_status().json()["result"]
        if not result["ok"]:
            raise DshError(result["error"])
        return result.get("value")

    def new_session(self, directory):
        workspace = self.call("workspace/create", request={"path": str(directory)})["workspace"]
        return self.call("session/create", request={"workspaceId": workspace["workspaceId"]})["sessionId"]

    def prompt(self, session_id, text):
        request = {"sessionId": session_id, "requestId": str(uuid.uuid4()), "mode": "queue"}
        self.call("session/prompt", request=request | {"content": [{"type": "text", "text": text}]})

    def chat(self, directory, text):
        """Begin a chat of the user's own, and return its session id."""
        session_id = self.new_session(directory)
        self.prompt(session_id, text)
        return session_id

    def sessions(self):
        """Every session's summary, by id."""
        return {item["sessionId"]: item for item in self.call("session/list", _request={})["items"]}
