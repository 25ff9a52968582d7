"""Headless Chromium: the one on PATH, or else the one Playwright downloaded."""

import shutil
from contextlib import contextmanager


@contextmanager
def launch_chromium():
    from playwright.sync_api import sync_playwright  # slow to import, and most tests need no browser

    on_path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=on_path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()
