import pytest
from lab import jupyterlab

from lessonrun.authoring.starter import init_course


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """JupyterLab on the bundled course, as `lessonrun start` opens it."""
    course = tmp_path_factory.mktemp("course")
    init_course(course)
    with jupyterlab(course, start="precision-recall") as lab:
        yield lab


@pytest.fixture
def lab(running):
    yield running
    running.close_tabs()
