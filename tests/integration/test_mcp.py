"""`dsh-queue mcp` in a process of its own, driven by the SDK's client."""

import subprocess
import sys
from pathlib import Path

import pytest
import trio
from mcp import Client, StdioServerParameters

from dsh_queue.api.mcp.tools import DIFF_CHARACTERS
from tests.integration.dsh.directives import shell, write
from tests.support import DSH_QUEUE, Service
from tests.support.waiting import DEADLINE


@pytest.fixture(scope="module")
def service(dsh, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("mcp") / "home", dsh=dsh) as service:
        service.wait_until_connected()
        yield service


def connect(home, directory, *flags, **options):
    server = StdioServerParameters(command=DSH_QUEUE, args=["mcp", "--home", str(home), *flags], cwd=directory)
    return Client(server, read_timeout_seconds=DEADLINE, **options)


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def error(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def test_what_it_adds_is_parked_and_it_can_do_nothing_that_is_the_users(service, tmp_path):
    async with connect(service.home, tmp_path) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["add_todo", "list_todos", "get_result"]
        first = (await answer(client, "add_todo", title="整理文档 🎈", note="All of it"))["todo"]["id"]
        second = (await answer(client, "add_todo", title="Next", after=[first[:13]]))["todo"]["id"]
        todo = service.todo(first)
        assert (todo["title"], todo["note"], todo["workspace"]) == ("整理文档 🎈", "All of it", str(tmp_path))
        assert (todo["parked"], service.todo(second)["after"]) == (True, [first])

        for extra in ({"check": "touch ran"}, {"permission": "danger-full-access"}, {"parked": False}):
            assert "only the user" in await error(client, "add_todo", title="More", **extra)
        for extra in ({"action": "accept"}, {"agentPreset": "other"}, {"sessionId": "s"}):
            assert "not permitted" in await error(client, "add_todo", title="More", **extra)
        for action in ("accept", "commit", "answer", "release"):
            assert "no tool" in await error(client, action, id=first)
        assert "blank" in await error(client, "add_todo", title=" ")
        assert "no directory" in await error(client, "add_todo", title="More", workspace="absent")
        assert "no todo" in await error(client, "get_result", id="nothing")

        listed = await answer(client, "list_todos", search=str(tmp_path))
        assert [(todo["id"], todo["heldBy"]) for todo in listed["todos"]] == [(first, "parked"), (second, "parked")]
        assert "diff" not in await answer(client, "get_result", id=first)


async def test_with_start_a_todo_runs_and_its_result_comes_back_with_the_diff(service, tmp_path):
    large = "A line of a large file.\n" * (DIFF_CHARACTERS // 20)
    (tmp_path / "large.in").write_text(large)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    note = f'{write("z.txt", "hello")} @say "Wrote it."'
    async with connect(service.home, service.home, "--start", "-w", str(tmp_path), mode="legacy") as client:
        todo_id = (await answer(client, "add_todo", title="Write a file", note=note))["todo"]["id"]
        await trio.to_thread.run_sync(service.wait_for, todo_id, "review")
        result = await answer(client, "get_result", id=todo_id)
        assert (result["todo"]["status"], result["reply"], result["diffIsComplete"]) == ("review", "Wrote it.", True)
        assert "+++ b/z.txt\n" in result["diff"] and "\n+hello" in result["diff"]
        assert (tmp_path / "z.txt").read_text() == "hello"

        service.post("sendBack", id=todo_id, suggestion=write("x.txt", "more"))
        await trio.to_thread.run_sync(service.wait_for, todo_id, "review")
        result = await answer(client, "get_result", id=todo_id)
        assert (result["attempts"], sorted(file["path"] for file in result["files"])) == (2, ["x.txt", "z.txt"])

        note = f"{shell('cp large.in large.txt')} {write('y.txt', 'again')}"
        todo_id = (await answer(client, "add_todo", title="Write a large file", note=note))["todo"]["id"]
        await trio.to_thread.run_sync(service.wait_for, todo_id, "review")
        result = await answer(client, "get_result", id=todo_id)
        assert (result["fileCount"], result["diffIsComplete"]) == (2, False)
        assert len(result["diff"]) < DIFF_CHARACTERS + 100
        assert "+again" in (await answer(client, "get_result", id=todo_id, path="y.txt"))["diff"]

        assert service.post("configure", queueKey=f"workspace:{tmp_path}", checkpoints=False)["ok"]
        todo_id = (await answer(client, "add_todo", title="No checkpoint", note=write("w.txt", "plain")))["todo"]["id"]
        await trio.to_thread.run_sync(service.wait_for, todo_id, "review")
        assert "+plain" in (await answer(client, "get_result", id=todo_id))["diff"]


async def test_it_says_what_is_missing_without_a_service_or_a_project(tmp_path):
    async with connect(tmp_path / "home", Path(tmp_path.anchor)) as client:
        assert "the service is not running" in await error(client, "list_todos")
        assert "give the directory" in await error(client, "add_todo", title="Anywhere")


def test_loading_the_command_does_not_load_the_sdk():
    script = "import sys, dsh_queue.api.cli.app, dsh_queue.api.cli.commands.mcp; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True) == "False\n"
