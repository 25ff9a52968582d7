"""`dsh-queue schedule`, and a schedule's todos on the real DSH."""

import pytest

from tests.support import eventually


@pytest.fixture(autouse=True)
def no_schedule_outlives_its_test(cli):
    yield
    for schedule in cli.json("schedule")["schedules"]:
        cli("schedule", "rm", schedule["id"])


@pytest.mark.parametrize(
    ("flag", "typed", "cron"),
    [("--daily", "2:05", "5 2 * * *"), ("--weekdays", "07:30", "30 7 * * 1-5"), ("--weekly", "Sun 09:00", "0 9 * * 0")],
)
def test_plain_times_become_cron(cli, flag, typed, cron):
    made = cli.json("schedule", "add", flag, typed, "--time-zone", "Asia/Tokyo", "--check", "true", "Tidy")["schedule"]
    assert (made["cron"], made["timeZone"], made["check"]) == (cron, "Asia/Tokyo", "true")
    assert cli("schedule").stdout.count(typed[-5:].zfill(5)) == 3


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "say when"),
        (["--daily", "25:00"], "not a time"),
        (["--weekly", "t 09:00"], "a day and a time"),
        (["--daily", "02:00", "--cron", "* * * * *"], "only one"),
    ],
)
def test_a_wrong_time_is_explained(cli, args, words):
    assert words in cli("schedule", "add", *args, "Tidy", exits=2).stderr


def test_each_occurrence_runs_in_a_session_of_its_own_once_the_last_is_accepted(cli):
    made = cli.json("schedule", "add", "--cron", "* * * * * *", "--time-zone", "UTC", "Again")["schedule"]
    short = made["id"].removeprefix("schedule-")[:8]
    (first,) = eventually(cli.todos)
    first = cli.service.wait_for(first["id"], lambda todo: todo["status"] == "review" and todo["skippedOccurrences"])
    assert len(cli.todos()) == 1 and "skipped" in cli("schedule").stdout

    cli("schedule", "edit", short, "--title", "Reworded")
    cli("accept", first["id"])
    (_, second) = eventually(lambda: len(todos := cli.todos()) == 2 and todos)
    assert "paused" in cli("schedule", "pause", short).stdout
    second = cli.service.wait_for(second["id"], "review")
    assert (second["title"], second["scheduleId"]) == ("Reworded", made["id"])
    assert second["sessionId"] not in ("", first["sessionId"])
