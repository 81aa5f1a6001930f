import signal

import pytest
from hypothesis import settings
from room import Room

from lessonrun.authoring.starter import init_course

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl+C, and so would the servers that the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)

SLOW = {
    "authoring": "cached import import_marks new variants warnings",
    "grading": "class export identity review shown team term",
    "learner": "access author by_code lab lessons places rich_forms sitting widgets",
    "prose": "semantic",
    "runner": "opening warm",
    "scoring": "habits histories",
    "server": "answering browser hub load marking routes time",
    "tests": "cli starter",
}
"""By folder, the files that `make test` leaves to `make test-slow`."""
REPEATS = {
    "from_opening_to_a_graded_hand_in": "detector-safety pendulum precision-recall",
    "live_records_are_the_runners": "club-sponsorship detector-safety pendulum precision-recall",
    "a_lesson_is_saved_without_outputs_and_runs_under_stock_jupyter": (
        "detector-safety pendulum precision-recall"
    ),
    "a_bundled_lesson_gets_the_verdicts_and_grades_that_it_gets_from_files": "detector-safety",
    "a_new_lesson_works_in_every_command": "weather.py",
}
"""By test, the costly cases that repeat it with other material. `.ci/run` leaves them out."""


def pytest_itemcollected(item):
    name, _, case = item.name.removeprefix("test_").removesuffix("]").partition("[")
    if case in REPEATS.get(name, "").split():
        item.add_marker("repeat")
    if item.path.stem.removeprefix("test_") in SLOW.get(item.path.parent.name, "").split():
        item.add_marker("slow")


@pytest.fixture
def course(tmp_path):
    """A copy of the bundled course."""
    init_course(tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)
