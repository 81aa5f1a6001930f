import pytest
from lab import CHROMIUM, QUIET
from playwright.sync_api import expect, sync_playwright
from support import needs


@pytest.fixture
def new_page():
    """Opens pages as different people's browsers would. A script error in one fails the test."""
    needs(CHROMIUM, "Chromium")
    expect.set_options(timeout=30_000)
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)

        def opened(url=None, **options):
            page = browser.new_page(**options)
            page.on("pageerror", lambda error: errors.append(error))
            if url:
                page.goto(url)
            return page

        yield opened
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
