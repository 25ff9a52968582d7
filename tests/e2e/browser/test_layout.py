"""The board gives its room to what is in use, on a desk and on a phone."""

from playwright.sync_api import expect

from tests.e2e.browser.board import DESK, PHONE, findings, park, reviewed, write

SMALL_CONTROLS = """() => [...document.querySelectorAll("button, a, select, input, summary, .tick")]
    .filter((control) => control.checkVisibility() && !control.matches(".card-title, .tick input, .banner summary"))
    .filter((control) => control.getBoundingClientRect().height < 43.5)
    .map((control) => control.outerHTML.slice(0, 120))"""


def test_an_empty_global_queue_is_narrow_and_any_can_be_folded(visit, idle, project):
    park(idle, project, "Something")
    board = visit(idle)
    assert board.global_lane.bounding_box()["width"] <= DESK["width"] / 4
    idle.create("Anywhere", project, queue="global")
    expect(board.card("Anywhere")).to_be_visible()
    assert board.global_lane.bounding_box()["width"] > DESK["width"] / 3

    fold = board.global_lane.get_by_role("button", name="Global queue")
    fold.first.press("Enter")
    expect(fold).to_be_focused()
    board.page.reload()
    expect(fold).to_contain_text("1Queued")
    assert board.global_lane.bounding_box()["width"] < 50
    assert findings(board.page) == []
    fold.click()
    expect(board.card("Anywhere")).to_be_visible()


def test_one_page_shows_every_queue_and_leads_to_each(visit, idle, tmp_path):
    names = [f"shop-{letter}" for letter in "abcdefghij"]
    for name in names:
        (tmp_path / name).mkdir()
        park(idle, tmp_path / name, f"For {name}")
    board = visit(idle)
    board.press("Queues")
    expect(board.titles).to_have_text(names)
    row = board.page.locator(".queue-row", has_text="shop-h")
    board.press("Pause queue", row)
    expect(row).to_contain_text("Queue paused")
    expect(row).to_contain_text("1 Queued")
    for viewport in (DESK, PHONE):
        board.page.set_viewport_size(viewport)
        assert (board.overflowing(), findings(board.page)) == ([], [])
    board.press("shop-h")
    expect(board.titles).to_have_text(["For shop-h"])


def test_a_narrow_touch_screen_has_large_controls_a_whole_search_box_and_short_waits(visit, idle, project):
    first, _ = park(idle, project, "Rewrite the importer so that it " + "reads every format " * 20, "Another")
    idle.create("Second", project, after=[first])
    # DSH's sidebar leaves the board about this much of a 375 px screen.
    board = visit(idle, viewport={"width": 319, "height": 700}, has_touch=True, is_mobile=True)
    assert board.card("Second").locator(".facts").bounding_box()["height"] < 60
    assert (board.page.evaluate(SMALL_CONTROLS), board.overflowing()) == ([], [])
    board.press("Queue settings", board.lane)
    expect(board.sheet).to_be_visible()
    assert (board.page.evaluate(SMALL_CONTROLS), board.overflowing()) == ([], [])
    board.press("Cancel")

    search = board.page.get_by_role("searchbox")
    search.tap()
    board.page.keyboard.type("second")
    expect(board.titles).to_have_text(["Second"])
    assert search.bounding_box()["width"] > 200
    assert board.overflowing() == []


def test_a_rejected_todo_has_its_own_section_and_is_not_counted_as_a_failure(visit, service, project):
    service.post("reject", id=reviewed(service, "Unwanted", project, note=write("new.txt", "new"))["id"])
    board = visit(service)
    expect(board.lane.locator("h3")).to_have_text(["Rejected 1"])
    expect(board.page.locator(".totals")).to_contain_text("0 Failed")
    expect(board.page.get_by_role("tab")).to_have_text("project")
    expect(board.page).to_have_title("TODO board")

    service.create("Broken", project, note="@fail 400")
    expect(board.lane.locator("h3")).to_have_text(["Failed 1", "Rejected 1"])
    expect(board.page.locator(".totals")).to_contain_text("1 Failed")
    board.choose("Delete", board.card("Unwanted"))
    expect(board.sheet).not_to_contain_text("still in your files")
    board.press("Cancel")
    board.press("Queues")
    expect(board.page.locator(".queue-counts li")).to_have_text(["1 Failed", "1 Rejected"])
    board.show_needs()
    expect(board.titles).to_have_text(["Broken"])


def test_a_long_form_keeps_its_name_its_buttons_and_its_error_in_sight(visit, idle):
    board = visit(idle, viewport=PHONE, has_touch=True, is_mobile=True)
    board.press("Queue settings", board.lane)
    expect(board.sheet.locator("h3")).to_have_text(["When todos run", "The agent", "Checks", "Results"])
    board.sheet.get_by_label("Check command").fill("x" * 4001)
    expect(board.sheet.locator("h2")).to_be_in_viewport(ratio=1)
    expect(board.sheet.get_by_role("button", name="Save")).to_be_in_viewport(ratio=1)
    board.press("Save")
    expect(board.sheet.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_on_a_phone_the_tabs_stay_under_the_finger_and_a_chosen_queue_comes_into_view(visit, idle, tmp_path):
    for name, count in {"bakery": 20, "grocer": 1}.items():
        (tmp_path / name).mkdir()
        park(idle, tmp_path / name, *(f"{name} {number}" for number in range(count)))
    for number in range(15):
        idle.create(f"Anywhere {number}", tmp_path, queue="global")
    board = visit(idle, viewport=PHONE, has_touch=True, is_mobile=True)
    board.press("Queues")
    board.press("bakery")
    expect(board.card("bakery 0")).to_be_in_viewport()

    tab = board.page.get_by_role("tab", name="grocer")
    before = tab.bounding_box()["y"]
    tab.tap()
    expect(board.card("grocer 0")).to_be_visible()
    assert tab.bounding_box()["y"] == before
