from contextlib import ExitStack

import pytest
from serving import Served


@pytest.fixture(autouse=True)
def own_links(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSONRUN_CONFIG", str(tmp_path / "config"))


@pytest.fixture
def serve(tmp_path):
    """Starts a class server for a lesson of these cells."""
    with ExitStack() as stack:
        yield lambda *cells, **more: stack.enter_context(Served(tmp_path, *cells, **more))
