"""The check command, with real processes."""

import subprocess
import sys

import psutil
import pytest
import trio

from dsh_queue.actors.host.check import OUTPUT_BYTES, run_check
from tests.support import eventually, eventually_async

AMPLE_MS = 90_000
STUBBORN = "trap '' TERM HUP INT; sleep 600 & echo $$ $! > pids.new; mv pids.new pids; echo begun"
"""Leaves a child behind, ignores polite signals, and writes down both process ids."""


def pids_in(directory):
    file = directory / "pids"
    return file.exists() and [int(pid) for pid in file.read_text().split()]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def all_gone(directory):
    return all(map(is_gone, pids_in(directory)))


@pytest.mark.parametrize("exit_code", [0, 3])
async def test_it_runs_in_the_directory_with_no_input_and_one_stream_of_output(tmp_path, exit_code):
    (tmp_path / "名字").write_text("out\n")
    result = await run_check(f"""cat; cat 名字; echo '"$1"' >&2; wait; exit {exit_code}""", str(tmp_path), AMPLE_MS)
    assert (result.exit_code, result.passed) == (exit_code, not exit_code)
    assert (result.output, result.cut) == ('out\n"$1"\n', False)


@pytest.mark.parametrize("command", ["no-such-program", "if", "-e", "kill -9 $$"])
async def test_a_command_that_cannot_run_to_its_end_does_not_pass(tmp_path, command):
    assert (await run_check(command, str(tmp_path), AMPLE_MS)).exit_code not in (0, None)


async def test_a_missing_directory_is_a_failed_check(tmp_path):
    result = await run_check("true", str(tmp_path / "gone"), AMPLE_MS)
    assert (result.exit_code, "could not be started" in result.output) == (None, True)


async def test_only_the_end_of_long_output_is_kept_and_it_is_text(tmp_path):
    result = await run_check(r"yes | head -c 20000000; printf '\377 the end'", str(tmp_path), AMPLE_MS)
    assert (len(result.output), result.cut, result.output[-9:]) == (OUTPUT_BYTES, True, "\ufffd the end")


async def test_the_time_limit_ends_the_whole_group(tmp_path, mock_clock, nursery):
    async def pass_the_limit():
        while not pids_in(tmp_path) or trio.lowlevel.current_statistics().seconds_to_next_deadline > 600:
            await trio.lowlevel.checkpoint()
        mock_clock.jump(601)
        mock_clock.rate = 1

    nursery.start_soon(pass_the_limit)
    result = await run_check(f"echo so far; {STUBBORN}; wait", str(tmp_path), 600_000)
    assert result.exit_code is None
    assert result.output.startswith("so far") and result.output.endswith("[Stopped at the time limit of 600 s]")
    await eventually_async(lambda: all_gone(tmp_path))


async def test_stopping_ends_the_whole_group(tmp_path):
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run_check, f"{STUBBORN}; wait", str(tmp_path), AMPLE_MS)
        assert not any(map(is_gone, await eventually_async(lambda: pids_in(tmp_path))))
        nursery.cancel_scope.cancel()
    await eventually_async(lambda: all_gone(tmp_path))


async def test_a_check_that_passes_leaves_nothing_behind(tmp_path):
    assert (await run_check(STUBBORN, str(tmp_path), AMPLE_MS)).passed
    await eventually_async(lambda: all_gone(tmp_path))


async def test_a_daemon_that_keeps_the_output_open_does_not_keep_the_check(tmp_path):
    script = "import subprocess; print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)"
    result = await run_check(f'"{sys.executable}" -c "{script}"', str(tmp_path), AMPLE_MS)
    psutil.Process(int(result.output)).kill()
    assert result.passed


def test_the_group_dies_with_a_service_that_is_killed_outright(tmp_path):
    script = "import sys, trio, dsh_queue.actors.host.check as c; trio.run(c.run_check, sys.argv[1], '.', 600_000)"
    with subprocess.Popen([sys.executable, "-c", script, f"{STUBBORN}; wait"], cwd=tmp_path) as service:
        try:
            assert not any(map(is_gone, eventually(lambda: pids_in(tmp_path))))
        finally:
            service.kill()
    eventually(lambda: all_gone(tmp_path))


async def test_secrets_stay_behind_and_the_rest_of_the_environment_comes_along(tmp_path, monkeypatch):
    secret = "DSH_QUEUE_TOKEN DEEPSEEK_API_KEY OPENAI_API_KEY_2 GH_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD my_apikey"
    plain = {"VIRTUAL_ENV", "KEYBOARD", "TOKENIZERS_PARALLELISM", "GIT_CONFIG_KEY_0"}
    for name in (*secret.split(), *plain):
        monkeypatch.setenv(name, "planted")
    result = await run_check("env | grep =planted", str(tmp_path), AMPLE_MS)
    assert {line.partition("=")[0] for line in result.output.split()} == plain
