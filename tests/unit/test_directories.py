import threading

import trio

from dsh_queue.actors.host import directories
from dsh_queue.actors.host.directories import DirectoryFinder


async def test_a_directory_that_hangs_costs_one_thread_and_one_wait_and_blocks_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(directories, "ANSWER_SECONDS", 0.5)
    mount_is_back, asked = threading.Event(), []

    def real_path(typed):
        asked.append(typed)
        if typed == "hung":
            mount_is_back.wait()
        return str(tmp_path)

    finder = DirectoryFinder(real_path)
    assert ["does not answer" in (await finder.find("hung")).problem for _ in range(50)] == [True] * 50
    monkeypatch.setattr(directories, "ANSWER_SECONDS", 60)
    assert (await finder.find("fine")).problem == "" and asked == ["hung", "fine"]
    mount_is_back.set()
    while (await finder.find("hung")).problem:
        await trio.sleep(0.01)


async def test_a_new_directory_under_an_old_name_has_a_lease_of_its_own(tmp_path):
    finder, old, new = DirectoryFinder(str), tmp_path / "old", tmp_path / "new"
    old.mkdir()
    await finder.find(str(old))
    old.rename(new)
    old.mkdir()
    assert [(await finder.find(str(each))).lease_name for each in (new, old)] == [str(new), str(old)]
