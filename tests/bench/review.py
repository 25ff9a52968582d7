"""The review in Chromium, timed by the page's own clock."""

import statistics
from contextlib import contextmanager

from dsh_queue.api.demo.scripted_model import ScriptedModel
from tests.e2e.browser.board import DESK, Board
from tests.e2e.browser.work import make_repository, queue_a_night, ran
from tests.support import RealDsh, Service, launch_chromium

READING_MS = 300

# From the next key press until the frame that shows `text` in a diff has been painted.
START_TIMING = """(text) => {
    window.timing = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        const lines = () => [...document.querySelectorAll(".panel .line.added code")];
        const look = () => lines().some((code) => code.textContent === text)
            ? setTimeout(() => resolve(performance.now() - timeStamp))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, { once: true, capture: true }));
}"""

SCROLL = """async (body, [frames, pixels]) => {
    const times = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < frames; ) {
        body.scrollBy(0, pixels);
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
    }
    return times;
}"""


@contextmanager
def service_and_page(folder):
    (folder / "dsh").mkdir()
    (folder / "project").mkdir()
    with (
        ScriptedModel() as model,
        RealDsh(folder / "dsh", model) as dsh,
        Service(folder / "home", dsh=dsh) as service,
        launch_chromium() as browser,
    ):
        yield service, folder / "project", Board(browser.new_page(viewport=DESK, locale="en-US"), service.login_url)


def time_key(page, key, until_line):
    page.evaluate(START_TIMING, until_line)
    page.keyboard.press(key)
    return page.evaluate("timing")


def summary(times):
    ordered = sorted(times)
    figures = {"median": statistics.median(ordered), "95%": ordered[len(ordered) * 95 // 100], "most": ordered[-1]}
    return {name: round(milliseconds, 1) for name, milliseconds in figures.items()}


def accept_to_next_diff(folder, quick):
    count = 8 if quick else 40
    with service_and_page(folder) as (service, project, board):
        queue_a_night(service, project, count)
        board.load().open("Task 0").locator(".line.added").first.wait_for()
        times = []
        for number in range(1, count):
            board.page.wait_for_timeout(READING_MS)
            times.append(time_key(board.page, "a", f"- task {number}"))
        return {"accepts": len(times), "ms": summary(times)}


def large_diff(folder, quick):
    """Every line of a 25,000-line Python file changes by one word."""
    count = 2_500 if quick else 25_000
    with service_and_page(folder) as (service, project, board):
        make_repository(project, {"big.py": "".join(f"value_{n} = old({n}, 'text')\n" for n in range(count))})
        ran(service, "Large", project, "sed -i s/old/new/ big.py")
        board.load().titles.first.focus()
        opening = time_key(board.page, "Enter", "value_0 = new(0, 'text')")
        body = board.panel.locator(".panel-body")
        return {
            "lines": 2 * count,
            "ms to open": round(opening),
            "ms a frame, at 60 px": summary(body.evaluate(SCROLL, [300, 60])),
            "ms a frame, at 4,000 px": summary(body.evaluate(SCROLL, [count // 250, 4_000])),
            "elements": board.elements(),
        }
