"""Try an imported lesson's solutions in the sandbox, to find what reading it could not."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from lessonrun.errors import in_one_line
from lessonrun.lesson.files import relative
from lessonrun.lesson.model import Lesson
from lessonrun.questions.suite import Flaw
from lessonrun.records.cell import CellRecord
from lessonrun.runner.outcome import RunOptions
from lessonrun.runner.pool import run_lesson
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.local import LocalExecutor

_LACKS_A_LIBRARY = ("ModuleNotFoundError", "ImportError")
_NEEDS_THE_NETWORK = re.compile(r"URLError|ConnectionError|gaierror|ConnectError")
_MISSING = re.compile(r"No such file.*?'(.+?)'|: '?(\S+?)'? not found|No module named '([\w.]+)'")


class Trial:
    """Raises `LessonrunError` where there is no sandbox."""

    def __init__(self, lesson: Lesson) -> None:
        options = RunOptions(all_cells=True, keep_going=True, sandbox=True, kept_cases=True)
        self._lesson, self._run = lesson, run_lesson(lesson, options)

    def missing_files(self, folder: Path) -> set[str]:
        """The files in `folder` that the code asked for in vain, by a path that it put together."""
        errors = [str(one.error) for one in self._run.failures]
        errors += [case.shown for cases in self._run.observed.values() for case in cases]
        found = set()
        for *paths, module in (match for error in errors for match in _MISSING.findall(error)):
            stem = module.partition(".")[0]
            for name in filter(None, (*paths, stem, stem and f"{stem}.py")):
                if (path := folder / name).is_file() and path.parent != folder:
                    alike = path.parent.glob(f"*{path.suffix}")
                    found |= {relative(one, folder) for one in alike if one.is_file()}
                found |= {name} if path.exists() else set()
        return found

    def raising_cells(self) -> list[CellRecord]:
        """The cells that raise for a reason of their own, which the old tools pass over."""
        if self._obstacle:
            return []
        return [record for record in self._run.failures if record.status == "error"]

    def problems(self) -> Iterator[str]:
        """Say what will keep the solutions from their full marks."""
        if obstacle := self._obstacle:
            yield f"Its marks were not tried, since it cannot run here: {obstacle}"
            return
        for name, flaw in self._flaws:
            verdict = "gets a warning from" if flaw.effect == "warning" else "fails"
            yield f"{name} {verdict} `check`, until this is mended. {in_one_line(flaw.text, 360)}"

    @cached_property
    def _flaws(self) -> list[tuple[str, Flaw]]:
        key = AnswerKey(self._lesson, LocalExecutor(self._lesson, sandbox=True))
        return [(name, flaw) for name, one in key.solutions().items() for flaw in one.flaws]

    @property
    def _obstacle(self) -> str | None:
        """What this machine lacks, if the tests need it."""
        for record in self._run.failures:
            error = str(record.error)
            is_ours = error.startswith(_LACKS_A_LIBRARY) or _NEEDS_THE_NETWORK.search(error)
            if record.status != "error" or (is_ours and self._flaws):
                return error[:200]
        return self._run.problem
