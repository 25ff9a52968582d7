import pytest

from tests.unit.rules.desk import A, B


def refuse(desk, code="QUOTA", key=A):
    """Run the queue's next todo into the provider's refusal, as a probe if the board holds. Returns its id."""
    hold = desk.ledger.board.hold
    desk.context.clock = hold.retry_at if hold else desk.context.clock
    todo_id = desk.start(key, probe=bool(hold)).todo_id
    desk.end(key, "error", code)
    return todo_id


def seconds_to_retry(desk):
    return (desk.ledger.board.hold.retry_at - desk.context.clock) / 1000


def test_probes_come_at_30_seconds_doubling_to_15_minutes_and_cost_no_todo(desk):
    first, _ = desk.add(), desk.add()
    began, waits = desk.context.clock, []
    for _ in range(100):
        assert refuse(desk) == first
        waits.append(seconds_to_retry(desk))
    assert waits == [30, 60, 120, 240, 480] + [900] * 95
    assert desk.ledger.board.hold.since == began
    assert desk.ledger.counts["pending"] == 2


def test_only_a_probe_starts_during_a_hold(desk):
    desk.add(), desk.add(workspace="/b")
    refuse(desk)
    assert (desk.start(A), desk.start(B)) == (None, None)


@pytest.mark.parametrize("ending", [("error", "AUTH"), ("completed", "")])
def test_a_run_that_began_before_the_hold_neither_lengthens_nor_lifts_it(desk, ending):
    desk.add(), desk.add_in("running", workspace="/b")
    refuse(desk)
    hold = desk.ledger.board.hold
    desk.context.clock += 5
    desk.end(B, *ending)
    assert desk.ledger.board.hold == hold


def test_the_hold_lifts_at_the_probes_first_answer_and_the_next_starts_afresh(desk):
    desk.add()
    refuse(desk), refuse(desk)
    desk.start(probe=True)
    desk.report_first_answer()
    assert (desk.ledger.board.hold, desk.ledger.runs[A].probe) == (None, False)
    desk.end(A, "error", "QUOTA")
    assert seconds_to_retry(desk) == 30


def test_a_probe_that_fails_before_any_answer_leaves_the_hold(desk):
    desk.add()
    refuse(desk)
    hold = desk.ledger.board.hold
    refuse(desk, "INVALID_REQUEST")
    assert desk.ledger.board.hold == hold


@pytest.mark.parametrize("scope", ["", A])
def test_resume_retries_at_once(desk, scope):
    desk.add()
    refuse(desk)
    desk.do("resume", queueKey=scope)
    assert seconds_to_retry(desk) == 0


def test_five_faults_in_a_row_fail_a_todo_that_is_alone(desk):
    first = desk.add()
    assert [refuse(desk, code) for code in ("SERVER", "TIMEOUT", "SERVER", "TIMEOUT", "SERVER")] == [first] * 5
    assert (desk[first].status, desk[first].error_code) == ("failed", "server-fault")
    desk.do("run", id=first)
    assert desk[refuse(desk, "SERVER")].status == "pending"


def test_any_other_refusal_breaks_the_run_of_faults(desk):
    todo = desk.add()
    for code in ["SERVER"] * 4 + ["RATE_LIMIT"] + ["SERVER"] * 4:
        refuse(desk, code)
    assert desk[todo].status == "pending"
