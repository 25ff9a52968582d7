"""DSH's own page, in Chromium. Screenshots are left in screenshots/ for a person to look at."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dsh_queue.api.home import find_service
from tests.integration.bridge.support import ToolUse, UsersDsh, dismiss_preview_notice, dsh_page, installed_dsh
from tests.support import DSH_QUEUE, eventually
from tests.support.process import clean_environment
from tests.support.waiting import DEADLINE

SCREENSHOTS = Path(__file__).parents[3] / "screenshots"

expect.set_options(timeout=DEADLINE * 1000)


class Screen:
    def __init__(self, page):
        self.page = page
        self.entry = page.get_by_role("button", name="TODO board")
        self.count = page.locator(".dshq-count")
        self.board = page.frame_locator(".dshq-panel iframe")
        self.overlay_frame = page.locator(".dshq-overlay")
        self.overlay = self.overlay_frame.content_frame
        self.composer = page.locator("[data-composer-card]")
        self.approval = page.locator("[data-approval-key]")

    def say(self, text):
        self.composer.get_by_role("textbox").fill(text)
        self.page.get_by_role("button", name="Send message").click()

    def shoot(self, name):
        path = SCREENSHOTS / f"inside-dsh-{name}-{self.page.viewport_size['width']}.png"
        self.page.screenshot(path=path, animations="disabled")

    def expect_overlay_above(self, element):
        expect(self.overlay_frame).to_be_visible()
        expect(element).to_be_visible()

        def boxes():
            return self.overlay_frame.bounding_box(), element.bounding_box()

        def clear_of_it():
            overlay, other = boxes()
            on_screen = min(overlay["x"], overlay["y"]) >= 0
            on_screen &= overlay["x"] + overlay["width"] <= self.page.viewport_size["width"]
            return on_screen and 0 <= other["y"] - (overlay["y"] + overlay["height"]) < 60

        eventually(clear_of_it, boxes)
        expect(self.overlay.get_by_role("button", name="Send back")).to_be_in_viewport(ratio=1)


def test_the_whole_way_from_install_to_the_model_adding_todos(browser, model, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    command = [DSH_QUEUE, "install", "--dsh-home", tmp_path / "dsh", "--home", tmp_path / "home"]
    subprocess.run(command, env=clean_environment(), check=True, capture_output=True)

    with UsersDsh(tmp_path / "dsh", model) as dsh:
        chat = dsh.chat(project, "Good evening")
        with dsh_page(browser, dsh, fragment=f"#todo-session={chat}") as page:
            screen = Screen(page)
            expect(page.get_by_text("Good evening")).to_be_visible()
            screen.entry.click()
            new_todo = screen.board.get_by_placeholder("Add a todo in shop")
            new_todo.fill("Round prices to whole cents")
            new_todo.press("Enter")
            card = screen.board.locator("article.review", has_text="Round prices to whole cents")
            expect(card).to_be_visible()
            expect(screen.count).to_have_text("1")
            expect(screen.overlay_frame).to_be_hidden()
            screen.shoot("board")
            (todo,) = dsh.todos_in(project)

            card.get_by_role("button", name="Open session").click()
            screen.expect_overlay_above(screen.composer)
            screen.overlay.get_by_role("button", name="Send back").click()
            screen.overlay.get_by_role("textbox").fill("Round half to even @hold half-to-even")
            screen.overlay.get_by_role("button", name="Send back").click()
            expect(screen.overlay_frame).to_be_hidden()
            (call,) = eventually(lambda: model.calls_about("Round half to even"))
            assert "Round prices to whole cents" in call.prompts[0]
            model.release("half-to-even")
            screen.overlay.get_by_role("button", name="Accept").click()
            assert dsh.wait_for(todo["id"], "accepted")["sessionId"] == todo["sessionId"]
            expect(screen.overlay_frame).to_be_hidden()
            expect(screen.count).to_be_hidden()

            rejected = ToolUse(model, action="add", title="Delete the old prices")
            screen.say(rejected.prompt)
            expect(screen.approval).to_contain_text("1. Delete the old prices")
            screen.approval.get_by_role("button", name="Reject").click()
            assert "reject" in rejected.told()
            assert len(dsh.todos_in(project)) == 1

            allowed = ToolUse(model, action="add", title="Test the rounding", note="Cover negative prices")
            screen.say(allowed.prompt)
            expect(screen.approval).to_contain_text("1. Test the rounding │ Cover negative prices")
            screen.approval.get_by_role("button", name="Allow once").click()
            assert "Added 1 todo" in allowed.told()
            _, added = dsh.todos_in(project)
            assert dsh.wait_for(added["id"], "review")["note"] == "Cover negative prices"


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (390, 844)])
def test_the_overlay_covers_neither_composer_nor_approval_and_shows_nowhere_else(
    inside, browser, model, tmp_path, width, height
):
    chat = inside.chat(tmp_path, "Only a chat")
    todo = inside.wait_for(inside.create("Show the delivery date at checkout", tmp_path), "review")
    with dsh_page(browser, inside, width=width, height=height, fragment=f"#todo-session={todo['sessionId']}") as page:
        screen = Screen(page)
        screen.expect_overlay_above(screen.composer)
        screen.shoot("overlay")
        screen.composer.get_by_role("textbox").fill("A long message. " * 40)
        screen.overlay.get_by_role("button", name="Send back").click()
        screen.expect_overlay_above(screen.composer)
        screen.shoot("feedback")
        screen.overlay.get_by_role("button", name="Cancel").click()

        steps = [{"title": f"Translate page {page}", "note": "Keep the links.\nUse the glossary."} for page in range(9)]
        inside.prompt(todo["sessionId"], ToolUse(model, action="add", todos=steps).prompt)
        screen.expect_overlay_above(screen.approval)
        assert "\n9. Translate page 8\n│ Keep the links.\n│ Use the glossary." in screen.approval.inner_text()
        screen.shoot("approval")
        screen.approval.get_by_role("button", name="Reject").click()

        screen.overlay.get_by_role("button", name="Open board").click()
        expect(screen.board.get_by_role("heading", name=todo["title"])).to_be_visible()
        expect(screen.overlay_frame).to_be_hidden()
        screen.shoot("review")

        page.evaluate("id => location.hash = `todo-session=${id}`", chat)
        expect(page.get_by_text("Only a chat")).to_be_visible()
        expect(screen.overlay.get_by_role("button", name="Accept", include_hidden=True)).to_have_count(0)
        expect(screen.overlay_frame).to_be_hidden()


def test_on_a_phone_the_overlay_gives_way_and_the_drawer_folds(inside, browser, tmp_path):
    reply = "A line of the report.\n\n" * 30 + "The last line."
    todo = inside.wait_for(inside.create("Report at length", tmp_path, note=f"@say {json.dumps(reply)}"), "review")
    with dsh_page(browser, inside, width=390, height=844, fragment=f"#todo-session={todo['sessionId']}") as page:
        screen = Screen(page)
        screen.expect_overlay_above(screen.composer)
        last_line = page.get_by_text("The last line.", exact=True)
        page.locator("[data-conversation-scroll]").evaluate("chat => chat.scrollTo(0, chat.scrollHeight)")
        eventually(lambda: last_line.bounding_box()["y"] + 20 < screen.overlay_frame.bounding_box()["y"])
        screen.shoot("reply")

        screen.composer.get_by_role("textbox").press("/")
        expect(screen.overlay_frame).to_be_hidden()
        screen.composer.get_by_role("textbox").press("Backspace")
        expect(screen.overlay_frame).to_be_visible()

        page.get_by_role("button", name="Open sidebar").click()
        expect(screen.overlay_frame).to_be_hidden()
        screen.entry.click()
        expect(page.locator("[data-sidebar-collapsed]")).to_have_count(1)
        expect(screen.board.get_by_text("Global queue").first).to_be_visible()
        screen.shoot("board")


def test_the_stand_alone_board_opens_a_session_which_follows_dshs_theme_and_language(browser, model, tmp_path):
    # A DSH of its own, since the choices made here are saved in it.
    with installed_dsh(tmp_path / "dsh", tmp_path / "home", model) as dsh, dsh_page(browser, dsh) as first_page:
        dsh.wait_until_linked()
        dsh.wait_for(dsh.create("给结账页加上运费", tmp_path), "review")
        service = find_service(tmp_path / "home")
        first_page.goto(f"{service.url}?token={service.token}")
        with first_page.context.expect_page() as opened:
            first_page.get_by_role("link", name="Open session").click()
        page = opened.value
        dismiss_preview_notice(page)
        screen = Screen(page)
        screen.expect_overlay_above(screen.composer)

        page.get_by_role("button", name="Account menu").click()
        page.get_by_role("menuitem", name="Settings").click()
        page.get_by_role("button", name="Dark", exact=True).click()
        page.get_by_role("button", name="English").click()
        page.get_by_role("menuitem", name="中文").click()
        expect(screen.overlay.locator("html")).to_have_css("color-scheme", "dark")
        expect(screen.overlay.locator("html")).to_have_attribute("lang", re.compile("^zh"))
        screen.shoot("settings")
        page.get_by_role("dialog").get_by_role("button", name="关闭").click()

        dsh.prompt(dsh.todos_in(tmp_path)[0]["sessionId"], ToolUse(model, action="add", title="补上测试").prompt)
        expect(screen.approval).to_contain_text("要把这 1 条待办加入 TODO 板吗？")
        screen.shoot("chinese")
        page.get_by_role("button", name="TODO 板").click()
        expect(screen.board.get_by_text("全局队列").first).to_be_visible()
        expect(screen.board.locator("html")).to_have_css("color-scheme", "dark")
