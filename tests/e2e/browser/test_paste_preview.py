from playwright.sync_api import expect

from tests.support import eventually

PLAN = """\
- [ ] T001 Load the <b>tides</b>
- [ ] T002 Order paint
- [ ] T003 Draw the day (depends on T001, T002)
"""
PROSE = "".join(f"- remark {number}\n" for number in range(12))


def test_rows_can_be_unticked_repeats_are_marked_and_every_skipped_line_is_listed(visit, idle):
    def waits():
        todos = idle.snapshot()["todos"]
        names = {todo["id"]: todo["title"][:4] for todo in todos}
        return [(names[todo["id"]], [names[other] for other in todo["after"]]) for todo in todos]

    board = visit(idle)
    board.paste(board.composer, PLAN + PROSE)
    expect(board.sheet.locator("li").first).to_have_text("T001 Load the <b>tides</b>")
    assert board.sheet.get_by_role("region", name="Skipped lines").inner_text().count("has no box") == 12
    board.sheet.get_by_role("checkbox", name="T002 Order paint").uncheck()
    board.press("Add 2 todos")
    eventually(lambda: waits() == [("T001", []), ("T003", ["T001"])], waits)
    expect(board.sheet).to_be_hidden()

    board.paste(board.composer, PLAN + "- [ ] T004 Print it (depends on T002 and T003)")
    expect(board.sheet.locator("li", has_text="Already added")).to_contain_text(["T001", "T003"])
    board.press("Untick 2 repeats")
    board.press("Add 2 todos")
    eventually(lambda: waits()[2:] == [("T002", []), ("T004", ["T003", "T002"])], waits)
