from contextlib import ExitStack

import pytest
from lab import CHROMIUM, QUIET
from playwright.sync_api import sync_playwright
from serving import Served
from support import needs


@pytest.fixture(autouse=True)
def own_links(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSONRUN_CONFIG", str(tmp_path / "config"))


@pytest.fixture
def serve(tmp_path):
    """Starts a class server for a lesson of these cells."""
    with ExitStack() as stack:
        yield lambda *cells, **more: stack.enter_context(Served(tmp_path, *cells, **more))


@pytest.fixture
def browser():
    needs(CHROMIUM, "Chromium, on the PATH or named by LESSONRUN_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
