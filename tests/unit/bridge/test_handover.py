from dsh_queue.actors.rules.live import DshStatus
from dsh_queue.api.bridge.handover import RESTART_SECONDS, Bridge, Handover

NONE_YET = DshStatus(error="no DSH is attached")
ON_FIRST = DshStatus(connected=True, url="http://127.0.0.1:4001")
FIRST_GONE = DshStatus(url=ON_FIRST.url, error="connection refused")
DIALLING = DshStatus()


def bridge(port, host="127.0.0.1"):
    return Bridge(port, (f"http://{host}:{port}/?token=t", ""))


def test_the_first_to_come_is_attached_once_and_a_second_never():
    handover, first, second = Handover(dsh_is_given=False), bridge(4001), bridge(4002)
    assert handover.claim(first, NONE_YET, 0)
    assert not handover.claim(second, NONE_YET, 0)
    for now, link in enumerate([ON_FIRST, FIRST_GONE, ON_FIRST], start=1):
        assert not handover.claim(first, link, 1000 * now)
        assert not handover.claim(second, link, 1000 * now)
    assert (handover.role(first, ON_FIRST), handover.role(second, ON_FIRST)) == ("linked", "guest")


def left_with_a_guest():
    handover, first, guest = Handover(dsh_is_given=False), bridge(4001), bridge(4002)
    with handover.visit(first):
        handover.claim(first, NONE_YET, 0)
        handover.claim(guest, ON_FIRST, 0)
    return handover, guest


def test_a_restarted_dsh_gets_its_link_back_from_under_a_guest_even_on_another_port():
    handover, guest = left_with_a_guest()
    assert not handover.claim(guest, FIRST_GONE, 5)
    assert handover.claim(bridge(4003), FIRST_GONE, 6)


def test_a_guest_takes_over_from_a_dsh_that_stays_away():
    handover, guest = left_with_a_guest()
    assert not handover.claim(guest, FIRST_GONE, RESTART_SECONDS - 1)
    assert handover.claim(guest, FIRST_GONE, RESTART_SECONDS)


def test_after_the_service_restarts_the_saved_link_wins_whoever_says_hello_first():
    handover = Handover(dsh_is_given=False)
    assert not handover.claim(bridge(4002), DIALLING, 0)
    assert not handover.claim(bridge(4002), ON_FIRST, 0)
    assert handover.claim(bridge(4001), ON_FIRST, 0)


def test_a_service_that_was_given_a_dsh_takes_an_address_from_that_one_only():
    handover = Handover(dsh_is_given=True)
    for link in (NONE_YET, ON_FIRST, FIRST_GONE):
        assert not handover.claim(bridge(4002), link, 1000)
    assert handover.claim(bridge(4001, host="localhost"), FIRST_GONE, 1000)


def test_a_reloaded_plugin_takes_over_once_its_earlier_hello_has_closed():
    handover, earlier, later = Handover(dsh_is_given=False), bridge(4001), bridge(4001)
    with handover.visit(earlier):
        handover.claim(earlier, NONE_YET, 0)
        assert not handover.claim(later, ON_FIRST, 1)
        assert handover.role(later, ON_FIRST) == "linked"
    assert handover.claim(later, ON_FIRST, 2)
