from playwright.sync_api import expect

from tests.e2e.browser.board import approval, reviewed, say, write

MARKUP = "<img src=x onerror=alert(1)><b id=planted>&amp;"


def test_markup_stays_text_wherever_it_is_shown(visit, service, tmp_path):
    directory = tmp_path / MARKUP
    directory.mkdir()
    reply = f"{MARKUP}\n\n<script>alert(1)</script>\n\n[link](javascript:alert(1)) ![image](static/icon.svg)"
    note = f"{MARKUP} {write(f'{MARKUP}.txt', MARKUP)} {say(reply)}"
    reviewed(service, MARKUP, directory, note=note, check=f"echo '{MARKUP}'")
    service.create("Asking", directory, note=approval(MARKUP, MARKUP))
    service.create("Waiting", directory, note=MARKUP)
    board = visit(service)
    planted = board.page.locator("body").locator("img, script, #planted, [href^='javascript']")

    for shown in (".tab-name", ".card-title", ".card-note", ".need-reason", ".need pre"):
        expect(board.lane.locator(shown, has_text=MARKUP)).to_be_visible()
    board.press("Switch workspace")
    expect(board.page.get_by_role("option").filter(has_text=MARKUP)).to_be_visible()
    expect(planted).to_have_count(0)
    board.page.keyboard.press("Escape")

    panel = board.open(MARKUP)
    panel.get_by_text("Check passed").click()
    for shown in (".summary .place", ".note", ".check pre", ".file-head", ".line code"):
        expect(panel.locator(shown)).to_contain_text(MARKUP)
    expect(panel.locator(".markdown")).to_contain_text("<img src=x onerror=alert(1)><b id=planted>")
    expect(panel.locator(".markdown")).to_contain_text("<script>alert(1)</script>")
    expect(planted).to_have_count(0)

    board.press("Accept", panel)
    expect(board.page.locator(".toast")).to_contain_text(MARKUP)
    board.choose("Delete", board.card(MARKUP))
    expect(board.sheet).to_contain_text(MARKUP)
    expect(planted).to_have_count(0)
