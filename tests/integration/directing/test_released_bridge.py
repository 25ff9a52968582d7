"""`bridge-04f0474/` is what that release's `install` left in a DSH profile. It is never edited."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from dsh_queue.api.bridge.install import PLUGIN, install
from tests.integration.bridge.support import ToolUse, dsh_page, installed_dsh
from tests.integration.cli.driver import Cli
from tests.integration.dsh.directives import unique
from tests.support.images import png
from tests.support.waiting import DEADLINE

RELEASED = Path(__file__).with_name("bridge-04f0474")
PRO = "deepseek-v4-pro"


def test_the_released_bridge_works_on_and_the_board_asks_for_a_reinstall(model, browser, tmp_path):
    (work := tmp_path / "work").mkdir()
    dsh, cli = installed_dsh(tmp_path / "dsh", tmp_path / "home", model), Cli(tmp_path / "home")
    shutil.rmtree(plugin := dsh.home / "profiles" / "web" / PLUGIN)
    shutil.copytree(RELEASED, plugin)
    plain, chosen = unique("plain"), unique("chosen")

    def bridge_finding():
        return next(check for check in cli.json("doctor")["checks"] if check["name"] == "bridge")

    with dsh:
        dsh.wait_until_linked()
        uploaded = dsh.http.post("/dsh-todo-queue/v1/attachments", params={"name": "shot.png"}, content=png(8))
        dsh.wait_for(dsh.create(plain, work, attachments=[uploaded.json()["attachment"]["id"]]), "review")
        assert [len(call.images) for call in model.calls if plain in call.prompts[0]] == [1]
        dsh.chat(work, (listing := ToolUse(model, action="list")).prompt)
        assert plain in listing.told()

        assert "dsh-queue install" in cli("add", chosen, "-w", str(work), "--model", PRO, exits=1).stderr
        assert "install" in bridge_finding()["advice"]
        with dsh_page(browser, dsh) as page:
            page.get_by_role("button", name="TODO board").click()
            banners = page.frame_locator(".dshq-panel iframe").locator(".banners")
            expect(banners).to_contain_text("Run “dsh-queue install” again", timeout=DEADLINE * 1000)

    install(dsh.home, cli.home)
    with dsh:
        dsh.wait_until_linked()
        dsh.wait_for(dsh.create(chosen, work, model=PRO), "review")
        assert [call.model for call in model.calls_about(chosen)] == [PRO]
        assert not bridge_finding()["advice"]
