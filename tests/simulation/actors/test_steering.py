"""Steering at the moments that a real DSH cannot be held at."""

import pytest
import trio

from dsh_queue.actors.dsh.transport import Refused


async def deliveries(desk, todo_id):
    return [each.delivery for each in (await desk.stage.system.rounds(todo_id))[-1].steering]


@pytest.mark.parametrize("work_seconds", [1.2, 30])
@pytest.mark.parametrize("killed_after", [0, 0.01, 0.02, 0.03, 0.05, 0.08])
async def test_a_message_is_read_once_wherever_the_service_dies(desk, autojump_clock, killed_after, work_seconds):
    todo_id = await desk.add(note=f"@sleep {work_seconds}")
    await trio.sleep(1)
    await desk.do("steer", id=todo_id, text="Left")
    await trio.sleep(killed_after)
    await desk.restart_service(after=0.01)

    assert await desk.state(todo_id, after=60) == ["review"]
    assert (desk.times_read("Left"), await deliveries(desk, todo_id)) == (1, ["delivered"])


async def test_a_message_that_dsh_keeps_refusing_is_missed_and_does_not_fail_the_todo(desk, autojump_clock):
    def refuse(endpoint):
        if endpoint == "session/prompt":
            raise Refused("session/agent-busy", "no")

    todo_id = await desk.add(note="@sleep 3")
    await trio.sleep(1)
    desk.stage.network.tamper = refuse
    await desk.do("steer", id=todo_id, text="Left")
    assert await desk.state(todo_id, after=60) == ["review"]
    assert (desk.times_read("Left"), await deliveries(desk, todo_id)) == (0, ["missed"])


async def test_a_message_to_a_round_that_the_provider_refuses_goes_to_the_next_attempt(desk, autojump_clock):
    todo_id = await desk.add(note="@sleep 3")
    await trio.sleep(1)
    desk.dsh.outage = 402
    await desk.do("steer", id=todo_id, text="Left")
    assert await desk.state(todo_id, after=10) == ["provider"]
    desk.dsh.outage = None
    assert await desk.state(todo_id, after=60) == ["review"]
    assert (desk.times_read("Left"), await deliveries(desk, todo_id)) == (1, ["delivered"])
