from dataclasses import dataclass

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from dsh_queue.actors.runtime.actor import HEALTHY_SECONDS, Actor, Crashed
from dsh_queue.actors.runtime.mailbox import Ask, ask
from dsh_queue.actors.runtime.timing import LONGEST_NAP_SECONDS, Latest, alarm_in


@dataclass(frozen=True)
class Invert(Ask[float]):
    number: int


class Clerk(Actor):
    def __init__(self):
        super().__init__("clerk")
        self.diary = []

    async def recover(self):
        self.diary.append("recover")

    async def handle(self, message):
        self.diary.append(message)
        match message:
            case Invert(number):
                message.reply.give(1 / number)
            case "retire":
                self.retired = True
            case "hang":
                await trio.sleep_forever()
            case "hire a bad child":
                self.children.start_soon(self.handle, Invert(0))

    async def step(self):
        self.diary.append("step")


async def test_messages_that_wait_together_share_one_step(autojump_clock):
    clerk = Clerk()
    for message in ("a", "b", "retire"):
        await clerk.mailbox.send(message)
    await clerk.run_supervised()
    assert (clerk.diary, clerk.vitals.handled) == (["step", "a", "b", "retire", "step"], 3)


async def test_an_alarm_brings_one_step_and_an_idle_actor_takes_none(autojump_clock, nursery):
    moments = []

    class Sleeper(Actor):
        async def step(self):
            moments.append(trio.current_time())
            if len(moments) == 1:
                self.alarm = alarm_in(5_000)

    nursery.start_soon(Sleeper("sleeper").run)
    await trio.sleep(86_400)
    assert moments == [0, 5]


async def test_an_alarm_is_never_so_far_off_that_a_sleeping_laptop_would_miss_it_by_much(autojump_clock):
    assert alarm_in(86_400_000) == LONGEST_NAP_SECONDS
    assert 0 < alarm_in(-5) < 1


async def test_a_crash_fails_only_the_question_in_hand(autojump_clock, nursery, caplog):
    clerk, fatal, behind = Clerk(), Invert(0), Invert(4)
    await clerk.mailbox.send(fatal)
    await clerk.mailbox.send(behind)
    nursery.start_soon(clerk.run_supervised)
    with pytest.raises(Crashed, match="clerk"):
        await fatal.reply.wait()
    assert await behind.reply.wait() == 0.25
    assert clerk.diary[:5] == ["step", fatal, "recover", "step", behind]
    assert (clerk.vitals.restarts, clerk.vitals.last_error) == (1, "ZeroDivisionError('division by zero')")
    assert "clerk crashed" in caplog.text


async def test_a_childs_crash_restarts_its_actor_and_ends_its_siblings(autojump_clock, nursery):
    clerk = Clerk()
    nursery.start_soon(clerk.run_supervised)
    await wait_all_tasks_blocked()
    children = clerk.children
    children.start_soon(trio.sleep_forever)
    await clerk.mailbox.send("hire a bad child")
    await trio.sleep(1)
    assert (clerk.vitals.restarts, children.child_tasks) == (1, frozenset())
    assert await ask(clerk.mailbox, Invert(2)) == 0.5


async def test_restarts_back_off_until_the_actor_has_been_healthy_for_a_while(autojump_clock, nursery):
    clerk = Clerk()
    nursery.start_soon(clerk.run_supervised)

    async def seconds_down():
        with pytest.raises(Crashed):
            await ask(clerk.mailbox, Invert(0))
        crashed_at = trio.current_time()
        await ask(clerk.mailbox, Invert(1))
        return round(trio.current_time() - crashed_at, 1)

    assert [await seconds_down() for _ in range(11)] == [0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8, 25.6, 30, 30]
    await trio.sleep(HEALTHY_SECONDS + 1)
    assert await seconds_down() == 0.1


async def test_an_unsupervised_crash_reaches_the_parent(autojump_clock):
    clerk = Clerk()
    await clerk.mailbox.send(Invert(0))
    with pytest.RaisesGroup(ZeroDivisionError):
        await clerk.run()


async def test_a_stuck_actor_shows_what_it_is_handling(autojump_clock, nursery):
    clerk = Clerk()
    nursery.start_soon(clerk.run)
    await ask(clerk.mailbox, Invert(1))
    await clerk.mailbox.send("hang")
    await wait_all_tasks_blocked()
    assert (clerk.vitals.handling, list(clerk.vitals.recent)) == ("str", ["Invert", "str"])


async def test_a_waiter_on_the_latest_value_sees_the_newest(autojump_clock, nursery):
    latest = Latest(0)

    async def count():
        for values in ([1], [2, 3]):
            await trio.sleep(1)
            for value in values:
                latest.set(value)

    nursery.start_soon(count)
    assert await latest.until(lambda value: value >= 2) == 3
