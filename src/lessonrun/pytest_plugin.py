"""`pytest --lessons`: `lessonrun check`, with a test for each checkpoint.

pytest loads this for every project in the environment, so it imports nothing until it is asked.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lessonrun")
    group.addoption("--lessons", action="store_true", help="Check notebooks as lessons.")
    group.addoption("--lessons-timeout", type=float, metavar="S", help="Seconds a cell may take.")
    group.addoption("--lessons-strict", action="store_true", help="Fail on a lesson's warnings.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("lessons"):
        from lessonrun.pytest_lessons import LessonsPlugin

        config.pluginmanager.register(LessonsPlugin(config), "lessonrun-lessons")
