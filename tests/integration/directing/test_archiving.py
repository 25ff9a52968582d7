"""The queue setting that sends finished todos' sessions to the real DSH's archive."""

from tests.integration.dsh.directives import unique
from tests.support import Service, eventually


def test_sessions_are_archived_when_accepted_or_deleted_and_only_if_the_queue_is_set_to(dsh, model, tmp_path):
    def archived():
        return set(dsh.call("workspace/archiveSession", request={"sessionId": spare})["archivedSessionIds"])

    gate, spare = unique("gate"), dsh.new_session(tmp_path)
    tidy, plain = tmp_path / "tidy", tmp_path / "plain"
    tidy.mkdir()
    plain.mkdir()
    with Service(tmp_path / "home", dsh=dsh) as service:
        assert service.post("configure", queueKey=f"workspace:{tidy}", archiveSessions=True)["ok"]
        ids = [service.create("Work", directory) for directory in (plain, tidy, tidy, tidy)]
        kept, accepted, deleted, unreviewed = (service.wait_for(each, "review") for each in ids)
        stopped = service.wait_for(service.create("Slow", tidy, note=f"@hold {gate}"), "running")
        eventually(lambda: model.calls_about(gate))
        for action, todo in [("accept", kept), ("accept", accepted), ("remove", deleted), ("stop", stopped)]:
            assert service.post(action, id=todo["id"])["ok"]
        assert service.post("remove", id=stopped["id"])["ok"]

        eventually(lambda: {each["sessionId"] for each in (accepted, deleted, stopped)} <= archived())
        model.release(gate)
        assert archived().isdisjoint([kept["sessionId"], unreviewed["sessionId"]])
        assert service.get(f"v1/todos/{accepted['id']}/rounds/1/log")["entries"]

        service.post("run", id=accepted["id"])
        again = service.wait_for(accepted["id"], "review")
        assert again["sessionId"] != accepted["sessionId"]
