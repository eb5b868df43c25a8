"""A real browser: the Chromium on the PATH, driven by Playwright."""

import shutil

import pytest

MISSING = "needs Chromium on the PATH: apt-get install chromium, or brew install chromium"


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: while it is open, Playwright's event loop shuts out `asyncio.run`."""
    from playwright.sync_api import expect, sync_playwright

    names = ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None) or pytest.skip(MISSING)
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    """`open_page(url, **options)`. A script error, a dialog or a policy violation fails the test.

    The browser's zone is far from UTC, to show up any use of local time.
    """
    pages, faults = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_url(url, **options):
        defaults = {"viewport": {"width": 1440, "height": 900}, "timezone_id": "Pacific/Auckland"}
        pages.append(page := browser.new_page(**defaults | options))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", note_violation)
        page.goto(url)
        return page

    yield open_url
    for page in pages:
        page.context.close()
    assert not faults
