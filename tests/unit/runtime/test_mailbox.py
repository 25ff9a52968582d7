from dataclasses import dataclass

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from dsh_queue.actors.runtime.mailbox import Mailbox, Reply


@dataclass
class Weather:
    degrees: int


async def test_a_full_mailbox_keeps_its_senders_waiting_in_turn(nursery):
    mailbox, taken = Mailbox(2), []
    for number in range(6):
        nursery.start_soon(mailbox.send, number)
        await wait_all_tasks_blocked()
    while not mailbox.is_idle:
        taken.append(mailbox.take())
        await wait_all_tasks_blocked()
    assert (taken, mailbox.high_water) == ([0, 1, 2, 3, 4, 5], 2)


async def test_a_waiting_sender_keeps_an_empty_mailbox_from_looking_idle(nursery):
    mailbox = Mailbox(1)
    await mailbox.send("first")
    nursery.start_soon(mailbox.send, "second")
    await wait_all_tasks_blocked()
    mailbox.take()
    assert (mailbox.depth, mailbox.is_idle) == (0, False)


@pytest.mark.parametrize("seconds", [0, 1])
async def test_a_cancelled_send_sends_nothing(autojump_clock, seconds):
    mailbox = Mailbox(1)
    await mailbox.send("first")
    with trio.move_on_after(seconds):
        await mailbox.send("second")
    assert (mailbox.take(), mailbox.is_idle) == ("first", True)


async def test_signals_pass_a_full_mailbox_and_only_the_newest_of_a_kind_is_kept():
    mailbox = Mailbox(1)
    await mailbox.send("letter")
    for degrees in range(1_000):
        mailbox.signal(Weather(degrees))
    mailbox.signal(0.5)
    assert [mailbox.take() for _ in range(mailbox.depth)] == [Weather(999), 0.5, "letter"]


async def test_every_waiter_gets_the_one_reply():
    reply, heard = Reply(), []

    async def listen():
        heard.append(await reply.wait())

    async with trio.open_nursery() as nursery:
        nursery.start_soon(listen)
        await wait_all_tasks_blocked()
        reply.give(7)
        nursery.start_soon(listen)
    assert heard == [7, 7]


async def test_only_the_expected_kind_of_error_becomes_the_reply():
    reply = Reply()
    with pytest.raises(ZeroDivisionError), reply.or_fail_with(KeyError):
        raise ZeroDivisionError
    with reply.or_fail_with(KeyError):
        raise KeyError("expected")
    with pytest.raises(KeyError, match="expected"):
        await reply.wait()
