"""The options that hold from one run of `grade` to the next, until they are given anew."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonrun.course.lateness import Penalty
from lessonrun.course.times import read_time, read_zone, zone_named_in
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.rows import Policy
from lessonrun.prose.scorers.settings import read_scorer

_FORGET = "none"


@dataclass(frozen=True)
class PolicyChanges:
    """The options as they were typed. None leaves one as it is."""

    roster: str | None = None
    due: str | None = None
    late_penalty: str | None = None
    timeout: float | None = None
    scorer: str | None = None
    timezone: str | None = None
    encoding: str | None = None
    groups: str | None = None
    trusts_file_times: bool | None = None


def updated(stored: Any, changes: PolicyChanges) -> Policy:
    policy = Policy.model_validate(stored or {})
    if changes.roster and str(Path(changes.roster).resolve()) != policy.roster:
        policy = policy.model_copy(update={"encoding": None})
    readers: list[tuple[str, str, Callable[[Any], Any]]] = [
        ("roster", "roster", lambda text: str(Path(text).resolve())),
        ("timezone", "timezone", lambda text: read_zone(text) and text),
        ("due", "due_zone", lambda text: zone_named_in(text, policy.zone)),
        ("due", "due", lambda text: read_time(text, policy.zone)),
        ("late_penalty", "late_penalty", lambda text: Penalty.read(text) and text),
        ("timeout", "timeout", float),
        ("scorer", "scorer", lambda text: str(read_scorer(text))),
        ("encoding", "encoding", str),
        ("groups", "groups", str),
        ("trusts_file_times", "trusts_file_times", bool),
    ]
    for option, field, read in readers:
        if (given := getattr(changes, option)) is not None:
            try:
                policy = policy.model_copy(
                    update={field: None if given == _FORGET else read(given)}
                )
            except ValueError as error:
                raise LessonrunError(f"--{option.replace('_', '-')}: {error}") from error
    if policy.roster and changes.roster is None and not Path(policy.roster).exists():
        raise LessonrunError(
            f"{policy.roster}: the roster of the last run has gone. "
            "Give --roster FILE, or --roster none."
        )
    if policy.groups and not policy.roster:
        raise LessonrunError(
            "--groups names a column of the roster. Give --roster, or --groups none."
        )
    return policy
