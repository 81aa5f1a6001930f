"""Collect lessons as pytest tests. A lesson runs once, however many workers share its tests."""

import hashlib
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest
from filelock import FileLock
from pydantic import TypeAdapter

from lessonrun.authoring.check.report import LOADS, Case, Report
from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.lesson.finding import is_notebook
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import Lesson

_REPORT = TypeAdapter(Report)
_SHARED = "lessonrun_reports"


class LessonsPlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._timeout = config.getoption("lessons_timeout")
        self._strict = config.getoption("lessons_strict")
        folder = getattr(config, "workerinput", {}).get(_SHARED)
        if folder is None:
            scratch = tempfile.TemporaryDirectory(prefix="lessonrun-")
            config.add_cleanup(scratch.cleanup)
            folder = scratch.name
        self._folder = Path(folder)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Tell each xdist worker where the reports are shared."""
        node.workerinput[_SHARED] = str(self._folder)

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        """Collect a notebook as a lesson only, so that a `.py` one is not imported as tests too."""
        others = yield
        if is_notebook(file_path):
            return [LessonFile.from_parent(parent, path=file_path, plugin=self)]
        return others

    def report(self, lesson: Lesson) -> Report:
        """Return a lesson's report, checking the lesson unless another worker already has."""
        from lessonrun.authoring.check.lessons import check_lessons
        from lessonrun.runner.pool import Watcher

        self._folder.mkdir(exist_ok=True)  # A worker on another machine has none yet.
        saved = self._folder / hashlib.sha256(bytes(lesson.path)).hexdigest()

        def save(report: Report) -> None:
            write_atomic(saved, _REPORT.dump_json(report))

        with FileLock(saved.with_suffix(".lock")):
            if not saved.exists():
                check_lessons(
                    [lesson], save, Watcher(), timeout=self._timeout, jobs=1, strict=self._strict
                )
        return _REPORT.validate_json(saved.read_bytes())


class LessonFile(pytest.File):
    """A lesson, which pytest collects as one test for each of its checks."""

    def __init__(self, *, plugin: LessonsPlugin, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._plugin = plugin

    def collect(self) -> Iterator[pytest.Item]:
        from lessonrun.authoring.check.lessons import case_names

        try:
            names = case_names(load_lesson(self.path))
        except LessonrunError:
            names = [LOADS]  # A failing test, where a collection error would stop the others.
        return (CheckpointItem.from_parent(self, name=name, file=self) for name in names)

    def case(self, name: str) -> Case:
        try:
            if not hasattr(self, "_report"):
                self._report = self._plugin.report(load_lesson(self.path))
        except LessonrunError as error:
            return Case.of(name, [str(error)])
        return next(case for case in self._report.cases if case.name == name)


class CheckpointItem(pytest.Item):
    """The pytest test for one check of a lesson."""

    def __init__(self, *, file: LessonFile, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._file = file

    def runtest(self) -> None:
        case = self._file.case(self.name)
        for warning in case.warnings:
            self.warn(pytest.PytestWarning(warning))
        if case.outcome == "failed":
            pytest.fail(case.detail, pytrace=False)
        if case.outcome == "skipped":
            pytest.skip(case.detail)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"
