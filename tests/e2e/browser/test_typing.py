"""What the user has typed is sent when they mean it, once, and is never lost."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.board import park, question, reviewed, titles, write


def type_with_caret_inside(board, field):
    field.click()
    board.page.keyboard.type("half done")
    for _ in " done":
        board.page.keyboard.press("ArrowLeft")


def assert_undisturbed(field):
    expect(field).to_be_focused()
    assert field.evaluate("field => [field.value, field.selectionStart, field.selectionEnd]") == ["half done", 4, 4]


def test_enter_that_confirms_chinese_input_does_not_submit(visit, idle):
    board = visit(idle)
    input_method = board.page.context.new_cdp_session(board.page)
    enter = {"type": "keyDown", "key": "Enter", "code": "Enter", "text": "\r"}
    board.composer.click()

    input_method.send("Input.imeSetComposition", {"text": "xiufu", "selectionStart": 5, "selectionEnd": 5})
    input_method.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    input_method.send("Input.insertText", {"text": "修复"})
    # Safari's order: the composition ends, and then comes its Enter, with the key code 229.
    input_method.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})
    input_method.send("Input.insertText", {"text": "登录"})

    board.page.keyboard.press("Enter")
    expect(board.titles).to_have_text(["修复登录"])
    assert titles(idle) == ["修复登录"]


def test_a_draft_survives_updates_a_reconnect_a_failed_submit_and_a_reload(visit, idle, project):
    park(idle, project, "Old")
    board = visit(idle)
    type_with_caret_inside(board, board.composer)

    park(idle, project, "News")
    expect(board.card("News")).to_be_visible()
    assert_undisturbed(board.composer)

    idle.kill()
    expect(board.banners).to_contain_text("Reconnecting")
    board.page.keyboard.press("Enter")
    expect(board.lane.get_by_role("alert")).to_contain_text("No answer from the service")
    assert_undisturbed(board.composer)

    idle.restart()
    expect(board.banners).not_to_contain_text("Reconnecting")
    assert_undisturbed(board.composer)

    board.page.reload()
    assert_undisturbed(board.composer)

    project.rmdir()
    board.page.keyboard.press("Enter")
    expect(board.lane.get_by_role("alert")).to_contain_text("That directory doesn’t exist.")
    assert_undisturbed(board.composer)

    project.mkdir()
    board.page.keyboard.press("Enter")
    expect(board.titles).to_have_text(["Old", "News", "half done"])
    expect(board.unsent).to_have_count(0)  # the card can arrive before the answer, which is what ends the draft
    board.page.reload()
    expect(board.composer).to_have_value("")


def test_the_other_boxes_keep_their_drafts_too(visit, service, project):
    reviewed(service, "Reviewed", project, note=write("a.txt", "a line\n"))
    service.create("Asking", project, note=question("Which?"))
    board = visit(service)

    def survives(field):
        type_with_caret_inside(board, field)
        park(service, project, "Noise")
        queued = service.snapshot()["stats"]["pending"]
        expect(board.page.locator(".totals")).to_contain_text(f"{queued} Queued")
        assert_undisturbed(field)
        board.page.reload()
        assert_undisturbed(field)
        field.clear()

    survives(board.card("Asking").get_by_role("textbox"))
    board.press("Send back", board.card("Reviewed"))
    survives(board.card("Reviewed").get_by_role("textbox"))
    survives(board.open("Reviewed").get_by_role("textbox", name="Feedback"))
    board.panel.locator(".line").click()
    survives(board.panel.get_by_role("textbox", name="Comment on a.txt:1"))
    board.choose("Edit", board.panel)
    board.sheet.get_by_label("Note").clear()
    survives(board.sheet.get_by_role("textbox", name="Note"))


def test_a_double_click_adds_one_todo(visit, idle):
    board = visit(idle)
    board.composer.fill("Clicked")
    board.lane.get_by_role("button", name="Add", exact=True).dblclick()
    expect(board.composer).to_have_value("")
    board.composer.fill("Entered")
    for _ in range(3):
        board.composer.press("Enter")
    expect(board.unsent).to_have_count(0)
    assert titles(idle) == ["Clicked", "Entered"]


@pytest.mark.parametrize("reload", [False, True])
def test_a_retry_after_a_lost_reply_adds_nothing(visit, idle, reload):
    board = visit(idle)
    board.page.route("**/v1/create", lambda route: (route.fetch(), route.abort()), times=1)
    board.composer.fill("Once")
    board.composer.press("Enter")
    expect(board.lane.get_by_role("alert")).to_contain_text("safe to try again")
    if reload:
        board.page.reload()
    expect(board.titles).to_have_text(["Once"])
    board.composer.press("Enter")
    expect(board.unsent).to_have_count(0)
    assert titles(idle) == ["Once"]

    board.composer.fill("Once")  # on purpose, this time
    board.composer.press("Enter")
    expect(board.titles).to_have_text(["Once", "Once"])
