"""One fault at a time, through the whole actor tree. The seeded nights mix them."""

from collections import Counter
from itertools import pairwise

import pytest
import trio

from dsh_queue.actors.board import Board
from dsh_queue.actors.dsh import history
from dsh_queue.actors.dsh.transport import Refused, Unreachable
from dsh_queue.actors.rules.record import to_dict
from tests.integration.dsh.directives import goal, subagent, write


async def test_one_todo_probes_at_doubling_intervals_and_an_empty_balance_costs_none(desk, autojump_clock):
    desk.dsh.outage = 402
    ids = [await desk.add(workspace=path) for path in ("/a", "/b", "/c")]
    await trio.sleep(5)
    probes = []
    desk.dsh.prompted = lambda agent, request_id: probes.append(trio.current_time())
    await trio.sleep(3000)

    assert probes[0] == pytest.approx(30, abs=2)
    assert [later - earlier for earlier, later in pairwise(probes)] == pytest.approx(
        [60, 120, 240, 480, 900, 900], abs=2
    )
    assert await desk.state(*ids) == ["provider"] * 3
    desk.dsh.outage = None
    desk.dsh.change_key()
    assert await desk.state(*ids, after=3) == ["review"] * 3


async def test_the_hold_lifts_as_soon_as_the_probe_is_answered(desk, autojump_clock):
    desk.dsh.outage = 429
    long = await desk.add(note='@tool read {"file_path": "a"} @sleep 600')
    await trio.sleep(2)
    other = await desk.add(workspace="/b")
    desk.dsh.outage = None
    assert await desk.state(long, other, after=35) == ["running", "review"]


async def test_a_todo_that_always_meets_a_server_fault_fails_and_the_next_one_probes(desk, autojump_clock):
    cursed, fine = await desk.add("Cursed", note="@fail 500"), await desk.add()
    assert await desk.state(cursed, fine, after=1000) == ["server-fault", "review"]
    assert desk.times_read("Cursed") == 3


async def test_the_third_interruption_fails_the_todo(desk, autojump_clock):
    desk.dsh.prompted = lambda agent, request_id: desk.dsh.spawn(lambda: keep_busy(agent))

    async def keep_busy(agent):
        await agent._use("subagent", {"prompt": "@sleep 600"}, "call", [])

    todo_id = await desk.add()
    for expected in ("running", "running", "interrupted"):
        await trio.sleep(5)
        await desk.restart_dsh()
        assert await desk.state(todo_id, after=15) == [expected]


@pytest.mark.parametrize(
    "note", ["@sleep 0.1", subagent("@sleep 0.1"), goal("@sleep 0.1", 1)], ids=["turn", "subagent", "goal"]
)
@pytest.mark.parametrize("moment", [step / 20 for step in range(16)])
async def test_a_service_killed_at_any_moment_prompts_once(desk, autojump_clock, note, moment):
    todo_id = await desk.add("Only once", note=note)
    await trio.sleep(moment)
    await desk.restart_service(after=0.01)
    assert await desk.state(todo_id, after=20) == ["review"]
    assert desk.times_read("Only once") == 1


@pytest.mark.parametrize("arrives_after", [None, 0, 1.5], ids=["never", "at once", "late"])
async def test_a_prompt_whose_reply_is_lost_is_sent_again_only_if_it_never_arrived(desk, autojump_clock, arrives_after):
    network, sent = desk.stage.network, []
    call = network.call

    async def arrive(args):
        await trio.sleep(arrives_after)
        desk.dsh.call("session/prompt", args)

    async def lossy(endpoint, args):
        sent.append(endpoint)
        if endpoint != "session/prompt" or sent.count(endpoint) > 1:
            return await call(endpoint, args)
        if arrives_after is not None:
            desk.dsh.spawn(lambda: arrive(args))
        desk.dsh.drop_sockets()
        raise Unreachable

    network.call = lossy
    assert await desk.state(await desk.add("Only once"), after=20) == ["review"]
    assert (sent.count("session/prompt"), desk.times_read("Only once")) == (1 + (arrives_after is None), 1)


async def test_a_run_whose_session_vanishes_after_it_did_work_is_not_repeated(desk, autojump_clock):
    todo_id = await desk.add("Only once", note='@tool read {"file_path": "a"} @sleep 600')
    await trio.sleep(5)
    desk.dsh.forget((await desk.todo(todo_id))["sessionId"])
    await desk.restart_dsh()
    assert await desk.state(todo_id, after=10) == ["session-lost"]
    assert desk.times_read("Only once") == 1


async def test_a_send_back_to_a_session_that_is_gone_starts_afresh_with_all_feedback(desk, autojump_clock):
    todo_id = await desk.add("The task")
    for feedback in ("First thought", "Second thought"):
        await trio.sleep(2)
        desk.dsh.forget((await desk.todo(todo_id))["sessionId"])
        await desk.do("sendBack", id=todo_id, suggestion=feedback)
    assert await desk.state(todo_id) == ["review"]
    assert all(words in desk.read[-1] for words in ("The task", "1. First thought", "2. Second thought"))


async def test_a_full_disk_refuses_writes_and_loses_no_result(desk, autojump_clock):
    running = await desk.add("Running", note="@sleep 5")
    scheduled = await desk.add("Scheduled", workspace="/b", notBefore=desk.machine.now() + 5000)
    await trio.sleep(2)
    desk.machine.fill_disk()
    assert (await desk.stage.send("create", title="Refused", workspace="/a"))["code"] == "storage"
    assert await desk.state(running, scheduled, after=60) == ["running", "scheduled"]
    assert (await desk.todo(running))["activity"]["kind"] == "storage"

    desk.machine.fill_disk(False)
    assert await desk.state(running, scheduled, after=60) == ["review", "review"]
    assert len(desk.stage.ledger.todos) == len(desk.read) == 2


async def test_a_crashed_queue_restarts_alone_and_picks_its_run_up(desk, autojump_clock):
    first, other = await desk.add("Only once", note="@sleep 10"), await desk.add(workspace="/b", note="@sleep 10")
    await trio.sleep(2)
    queue = desk.stage.system.board.queues["workspace:/a"]

    async def crash(message):
        del queue.handle
        raise RuntimeError("a planted fault")

    queue.handle = crash
    assert (await desk.stage.send("move", id=first, direction="up"))["code"] == "internal"
    assert await desk.state(first, other, after=15) == ["review", "review"]
    assert desk.times_read("Only once") == 1
    crashed = {actor.name: actor.last_error for actor in desk.stage.system.diagnose().actors if actor.restarts}
    assert crashed == {"queue workspace:/a": "RuntimeError('a planted fault')"}


async def test_the_debug_view_finds_a_wedged_actor(desk, autojump_clock):
    desk.dsh.chat("/b", "@sleep 600")
    todo_id, _ = await desk.add(parked=True), await desk.add(workspace="/b")

    async def wedged(message):
        await trio.sleep_forever()

    await trio.sleep(1)
    desk.stage.system.board.queues["workspace:/a"].handle = wedged
    for _ in range(3):
        desk.stage.nursery.start_soon(lambda: desk.stage.send("run", id=todo_id))
    await trio.sleep(1)

    view = to_dict(desk.stage.system.diagnose())
    (stuck,) = (actor for actor in view["actors"] if actor["handling"])
    assert (stuck["name"], stuck["handling"], stuck["mailboxDepth"]) == ("queue workspace:/a", f"Requeue {todo_id}", 2)
    (task,) = (task for task in tasks_in(view["tree"]) if task["name"] == stuck["name"])
    assert task["waitingAt"].startswith("actors/test_faults.py:") and task["waitingAt"].endswith("in wedged")
    assert [(each["path"], len(each["sessions"]), each["waiting"]) for each in view["directories"]] == [
        ("/b", 1, ["workspace:/b"])
    ]


def tasks_in(task):
    yield task
    for child in (child for nursery in task["nurseries"] for child in nursery):
        yield from tasks_in(child)


class WakeUps(trio.abc.Instrument):
    """Counts each time that trio resumes a task, whether for a message or for a timer."""

    def __init__(self):
        self.by_task = Counter()
        self._test = trio.lowlevel.current_task()

    def before_task_step(self, task):
        if task is not self._test:
            self.by_task[task.name] += 1


async def wake_ups_in_an_idle_day(desk):
    done, _ = await desk.add(), await desk.add(workspace="/b", parked=True)
    await trio.sleep(2)
    await desk.do("accept", id=done)
    await trio.sleep(1)

    trio.lowlevel.add_instrument(wake_ups := WakeUps())
    calls = desk.dsh.calls
    await trio.sleep(86_400)
    trio.lowlevel.remove_instrument(wake_ups)
    assert desk.dsh.calls == calls
    return wake_ups.by_task


async def test_an_idle_board_neither_calls_dsh_nor_wakes_and_a_settled_queue_retires(desk, autojump_clock):
    assert await wake_ups_in_an_idle_day(desk) == {}
    assert list(desk.stage.system.board.queues) == ["workspace:/b"]


async def test_a_polling_timer_that_handles_no_message_counts_as_waking(desk, autojump_clock, monkeypatch):
    step = Board.step

    async def step_and_set_an_alarm(board):
        await step(board)
        board.alarm = trio.current_time() + 3600

    monkeypatch.setattr(Board, "step", step_and_set_an_alarm)
    assert (await wake_ups_in_an_idle_day(desk))["board"] >= 24


async def test_dsh_dying_between_a_subagents_last_turn_and_its_report_is_an_interruption(desk, autojump_clock):
    async def die():
        desk.dsh.kill()
        await trio.lowlevel.checkpoint()

    desk.dsh.gap = die
    todo_id = await desk.add(note=subagent("@sleep 1"))
    await trio.sleep(3)
    desk.dsh.start()
    assert await desk.state(todo_id, after=20) == ["review"]
    assert desk.times_read("You were interrupted") == 1


async def test_a_goal_that_dsh_died_under_is_reported_as_unmet(desk, autojump_clock):
    todo_id = await desk.add(note=goal("@sleep 600", 3))
    await trio.sleep(3)
    await desk.restart_dsh()
    assert await desk.state(todo_id, after=10) == ["unfinished"]
    assert "cut short" in (await desk.stage.system.rounds(todo_id))[0].goal_blocked


async def test_a_diff_that_dsh_cannot_make_is_labelled_and_fails_nothing(desk, autojump_clock):
    def refuse(endpoint):
        if endpoint == "changes.diff":
            raise Refused("unreadable", "HTTP 500")

    desk.stage.network.tamper = refuse
    await desk.do("configure", queueKey="workspace:/a", checkpoints=False)
    todo_id = await desk.add(note=write("a.txt", "a"))
    assert await desk.state(todo_id) == ["review"]
    diff = await desk.stage.system.diff(todo_id, 1)
    assert diff.cut and [(file.path, file.omitted) for file in diff.files] == [("a.txt", "unavailable")]


async def test_a_diff_past_its_limits_is_cut_and_says_so(desk, autojump_clock, monkeypatch):
    monkeypatch.setattr(history, "DIFF_FILES", 2)
    monkeypatch.setattr(history, "DIFF_CHARACTERS", 15)
    await desk.do("configure", queueKey="workspace:/a", checkpoints=False)
    todo_id = await desk.add(note=" ".join(write(name, "x" * 10) for name in "abc"))
    assert await desk.state(todo_id) == ["review"]
    diff = await desk.stage.system.diff(todo_id, 1)
    assert [(file.path, len(file.hunks), file.omitted) for file in diff.files] == [("a", 1, ""), ("b", 0, "too-large")]
    assert diff.cut and (await desk.stage.system.rounds(todo_id))[0].diff_cut
