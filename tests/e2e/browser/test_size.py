"""Large boards. What is asserted is the size of the page, which is what keeps it quick."""

import subprocess

from playwright.sync_api import expect

from tests.e2e.browser.board import PHONE, park, reviewed, titles, tool
from tests.support import eventually

FEW_ELEMENTS = 1_500


def scroll_to_end(scroller, last):
    """More than one go may be needed, since rows are measured only as they appear."""

    def arrived():
        scroller.evaluate("element => element.scrollTo(0, element.scrollHeight)")
        return last.is_visible()

    eventually(arrived)


def test_a_thousand_workspaces_get_a_switcher(visit, idle, tmp_path):
    todos = []
    for number in range(1_000):
        (directory := tmp_path / f"repo-{number:03}").mkdir()
        todos.append({"title": f"In {number}", "workspace": str(directory), "parked": True})
    assert idle.post("createMany", todos=todos)["ok"]
    board = visit(idle)
    expect(board.page.get_by_role("tab")).to_have_count(0)
    board.lane.get_by_role("button", name="of 1,000").click()
    expect(board.page.get_by_role("option").first).to_be_visible()
    assert board.elements() < FEW_ELEMENTS
    board.pick("repo-987")
    expect(board.titles).to_have_text(["In 987"])

    board.choose_for_board("Actors")
    expect(board.page.locator(".nursery").first).to_be_visible()
    assert board.elements() < 2 * FEW_ELEMENTS


def test_five_thousand_todos_in_one_queue(visit, idle, project):
    park(idle, project, *(f"Todo {number}" for number in range(5_000)))
    board = visit(idle)
    expect(board.lane.locator("h3")).to_have_text("Queued 5,000")
    assert board.elements() < FEW_ELEMENTS

    board.card("Todo 0").locator(".grip").hover()
    board.page.mouse.down()
    scroll_to_end(board.lane.locator(".lane-body"), board.card("Todo 4999"))
    assert board.elements() < FEW_ELEMENTS
    last = board.card("Todo 4999").bounding_box()
    board.page.mouse.move(last["x"] + 100, last["y"] + last["height"])
    board.page.mouse.up()
    expect(board.titles.last).to_have_text("Todo 0")
    assert titles(idle)[-2:] == ["Todo 4999", "Todo 0"]

    board.page.get_by_role("searchbox").fill("todo 2")
    expect(board.page.locator("main h2")).to_have_text("Queued 1,111")
    assert board.elements() < FEW_ELEMENTS

    phone = visit(idle, viewport=PHONE)
    scroll_to_end(phone.page.locator("html"), phone.card("Todo 0"))
    assert phone.elements() < FEW_ELEMENTS


def test_a_diff_of_fifty_thousand_lines(visit, service, project):
    # DSH sees what a shell command changes only in a git repository.
    subprocess.run(["git", "init", "--quiet", project], check=True)
    command = "{ seq -f 'line %g' 49999; printf '%0100000d' 0; } > big.txt"
    note = tool("bash", description="Write", command=command)
    todo = reviewed(service, "Huge", project, note=note, permission="danger-full-access")
    board = visit(service)
    panel = board.open("Huge")
    panel.get_by_text("line 2", exact=True).click()
    board.page.keyboard.type("Near the top")
    assert board.elements() < FEW_ELEMENTS

    scroll_to_end(panel.locator(".panel-body"), panel.get_by_text("line 49999", exact=True))
    expect(panel.get_by_role("button", name="Show 98,000 more characters")).to_be_visible()
    assert board.elements() < FEW_ELEMENTS
    board.page.keyboard.type(", still")
    scroll_to_end(panel.locator(".panel-body"), panel.get_by_text("line 49999", exact=True))
    panel.get_by_text("line 49999", exact=True).click()
    board.page.keyboard.type("Near the end")
    board.press("Send back", panel)

    (feedback,) = service.wait_for(todo["id"], lambda todo: todo["feedback"])["feedback"]
    assert feedback["text"] == "big.txt:2\n> line 2\nNear the top, still\n\nbig.txt:49999\n> line 49999\nNear the end"
