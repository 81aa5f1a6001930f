"""The options that hold from one run of `grade` to the next, until they are given anew."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonrun.course.lateness import Penalty, read_time
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.rows import Policy
from lessonrun.prose.scorers.settings import read_scorer

_FORGET = "none"


@dataclass(frozen=True)
class PolicyChanges:
    """As they were typed. None leaves an option as it is."""

    roster: str | None = None
    due: str | None = None
    late_penalty: str | None = None
    timeout: float | None = None
    scorer: str | None = None


def updated(stored: Any, changes: PolicyChanges) -> Policy:
    readers: dict[str, Callable[[Any], Any]] = {
        "roster": lambda text: str(Path(text).resolve()),
        "due": read_time,
        "late_penalty": lambda text: Penalty.read(text) and text,
        "timeout": float,
        "scorer": lambda text: str(read_scorer(text)),
    }
    policy = Policy.model_validate(stored or {})
    for name, read in readers.items():
        if (given := getattr(changes, name)) is not None:
            try:
                policy = policy.model_copy(update={name: None if given == _FORGET else read(given)})
            except ValueError as error:
                raise LessonrunError(f"--{name.replace('_', '-')}: {error}") from error
    if policy.roster and changes.roster is None and not Path(policy.roster).exists():
        raise LessonrunError(
            f"{policy.roster}: the roster of the last run has gone. "
            "Give --roster FILE, or --roster none."
        )
    return policy
