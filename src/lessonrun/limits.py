"""Resource limits, each with a default and an environment variable that overrides it."""

import math
import os
from dataclasses import dataclass

from lessonrun.errors import LessonrunError

MB = 1_000_000

HEADLESS = "LESSONRUN_HEADLESS"
"""Set in the runner's kernels, where the runner does the recording and nobody fills in forms."""

COURSE_LESSONS = "LESSONRUN_COURSE_LESSONS"
"""Set by `start` to the folder of the course's lessons, for JupyterLab's launcher to list."""


@dataclass(frozen=True)
class Limit:
    """A limit. Call it for its value: the environment variable if that is set, else the default."""

    variable: str
    default: float

    def __call__(self) -> float:
        text = os.environ.get(self.variable, "").strip()
        if not text:
            return self.default
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise LessonrunError(f"{self.variable} must be a number above 0, not {text!r}.")
        return value


file_mb = Limit("LESSONRUN_MAX_FILE_MB", 100)
cell_seconds = Limit("LESSONRUN_CELL_TIMEOUT", 60)
output_mb = Limit("LESSONRUN_MAX_OUTPUT_MB", 1)
images = Limit("LESSONRUN_MAX_IMAGES", 50)
notebook_seconds = Limit("LESSONRUN_SANDBOX_SECONDS", 600)
memory_mb = Limit("LESSONRUN_SANDBOX_MEMORY_MB", 2000)
disk_mb = Limit("LESSONRUN_SANDBOX_DISK_MB", 500)
tasks = Limit("LESSONRUN_SANDBOX_PROCESSES", 256)
answer_characters = Limit("LESSONRUN_MAX_ANSWER_CHARS", 20_000)
rehearsal_seconds = Limit("LESSONRUN_REHEARSAL_SECONDS", 60)
submit_mb = Limit("LESSONRUN_MAX_SUBMIT_MB", 5)
zip_entries = Limit("LESSONRUN_MAX_ZIP_ENTRIES", 20_000)
zip_mb = Limit("LESSONRUN_MAX_ZIP_MB", 10_000)
request_mb = Limit("LESSONRUN_SERVER_REQUEST_MB", 25)
requests_a_second = Limit("LESSONRUN_SERVER_REQUESTS_A_SECOND", 20)
stored_mb = Limit("LESSONRUN_SERVER_STORED_MB", 200)
queued = Limit("LESSONRUN_SERVER_QUEUE", 1000)
check_seconds = Limit("LESSONRUN_SERVER_CHECK_SECONDS", 60)


def shares_opening() -> bool:
    """Whether a lesson's opening cells may be run once for many submissions."""
    return os.environ.get("LESSONRUN_SHARE_OPENING", "").strip().lower() not in ("0", "no", "false")
