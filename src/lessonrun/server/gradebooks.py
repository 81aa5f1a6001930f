"""The gradebooks behind the class server: running `course` for them, and their marking desks."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.files import stamps_of
from lessonrun.grading.gradebook.store import FILE, open_gradebook
from lessonrun.grading.review.desk import Desk
from lessonrun.server.edition import Execution

_MOST_SHOWN = 6000


class Gradebooks:
    def __init__(self, course: Path, encoding: str | None, out: Path, where: Execution) -> None:
        options = {"--encoding": encoding, "--jobs": where.jobs, "--cluster": where.cluster}
        self._command = [
            *(sys.executable, "-m", "lessonrun", "course", str(course), f"--out={out}"),
            *(f"{name}={value}" for name, value in options.items() if value),
            *([] if where.sandbox else ["--no-sandbox"]),
        ]
        self.desk = cache(Desk)
        self.said, self.has_failed = "", False
        """What the last run of `course` printed, and whether it stopped short."""
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self._versions: dict[Path, tuple[object, str]] = {}

    @property
    def is_grading(self) -> bool:
        return self._process is not None

    def grade(self) -> None:
        """Start `lessonrun course`, in a process of its own so that no answer waits for it."""
        with self._lock:
            if self._process is None:
                self._process = process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    errors="replace",
                )
                threading.Thread(target=self._wait_for, args=[process], daemon=True).start()

    def stop(self) -> None:
        if process := self._process:
            process.terminate()

    def version(self, folder: Path) -> str:
        """Return something that changes when any mark in a gradebook may have."""
        return self._versions.get(folder, (None, "none"))[1]

    def look_at(self, folder: Path) -> None:
        stamp = stamps_of([folder / FILE])
        if stamp and stamp != self._versions.get(folder, (None,))[0]:
            with suppress(LessonrunError), open_gradebook(folder) as book:
                changes = (
                    book.last_override(),
                    book.setting("revision"),
                    book.who_asked_for_regrades(),
                )
                self._versions[folder] = stamp, digest(changes)[:12]

    def _wait_for(self, process: "subprocess.Popen[str]") -> None:
        with suppress(OSError, AttributeError):  # Learners come first, where the system can say so.
            os.setpriority(os.PRIO_PROCESS, process.pid, 10)
        self.said = process.communicate()[0][-_MOST_SHOWN:]
        self.has_failed, self._process = process.returncode != 0, None
