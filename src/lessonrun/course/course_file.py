"""Read `course.yml`: a course's roster, assignments, weights and late policy."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from lessonrun.course.lateness import Penalty
from lessonrun.course.times import read_duration, read_time, read_zone, zone_named_in
from lessonrun.errors import LessonrunError, brief, suggest
from lessonrun.files import read_text
from lessonrun.lesson.question_yaml.parse import parse
from lessonrun.plain import plain
from lessonrun.prose.scorers.settings import read_scorer
from lessonrun.settings import Settings, Text, first_mistake, listed, shorthand

RESERVED = ("learner", "percent", "status", "pages")
"""The names of course.csv's other columns, and of the folder of pages."""


def _unquoted(text: str) -> str:
    """Remove the curly quotes that a word processor puts in, which YAML takes for text."""
    return re.sub(r"^[“‘„«](.*)[”’“»]$", r"\1", text.strip())


def _duration(value: Any) -> timedelta:
    duration = timedelta(0) if value == 0 else read_duration(_unquoted(str(value)))
    if duration is None:
        raise ValueError(f"{brief(value)} is not a length of time. Write one like 10m or 2h.")
    return duration


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{str(value).lower()} is not a number.")
    return plain(value).removesuffix("%").strip() if isinstance(value, str) else value


_Word = Annotated[Text, AfterValidator(_unquoted), Field(min_length=1)]
_Path = Annotated[_Word, AfterValidator(lambda text: text.replace("\\", "/"))]
_Duration = Annotated[timedelta, BeforeValidator(_duration)]
_Words = Annotated[tuple[_Word, ...], BeforeValidator(listed)]
_Count = Annotated[int, BeforeValidator(_number), Field(ge=0)]
_Penalty = Annotated[_Word, AfterValidator(lambda text: Penalty.read(plain(text)) and plain(text))]


class _Section(Settings):
    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, data: Any) -> Any:
        """Take a key with nothing after it as absent, if it is one that may be."""
        if not isinstance(data, Mapping):
            return data
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {key: one for key, one in data.items() if one is not None or key not in optional}


class Late(_Section):
    penalty: _Penalty | None = None
    """For each day begun."""
    grace: _Duration = timedelta(0)
    slip_days: _Count = 0
    trust_file_times: bool = False


class Category(_Section):
    weight: Annotated[float, BeforeValidator(_number), Field(ge=0)] | None = None
    drop_lowest: _Count = 0


class _Assignment(_Section):
    lessons: Annotated[tuple[_Path, ...], BeforeValidator(listed), Field(min_length=1)]
    submissions: _Path | None = None
    due: _Word | None = None
    category: _Word | None = None
    groups: _Word | None = None
    worksheet: _Path | None = None
    """Moodle's grading worksheet, which has the times and the extensions."""
    opens: _Word | None = None
    closes: _Word | None = None
    time_limit: Annotated[_Duration, Field(gt=timedelta(0))] | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_a_blank_opening(cls, data: Any, read: Callable[[Any], Self]) -> Self:
        """It would give the lesson out, and most likely means that the date is yet to be set."""
        if isinstance(data, Mapping) and data.get("opens", ...) is None:
            raise ValueError("`opens` has no time. To open it now, take that line out.")
        return read(data)


class HubGroups(_Section):
    """The groups of JupyterHub's that say who is who."""

    staff: _Words = ()
    learners: _Words = ()
    """If any are named, a learner must be in one, as well as on the roster."""


class _CourseFile(_Section):
    title: _Word | None = None
    roster: _Path
    encoding: _Word | None = None
    timezone: Annotated[_Word, AfterValidator(lambda name: read_zone(name) and name)] | None = None
    late: Annotated[Late, shorthand("penalty", Any)] = Late()
    scorer: Annotated[_Word, AfterValidator(lambda text: str(read_scorer(text)))] | None = None
    timeout: Annotated[float, Field(gt=0)] | None = None
    categories: dict[_Word, Annotated[Category, shorthand("weight", Any)]] = Field(
        default_factory=dict
    )
    assignments: dict[_Word, _Assignment] = Field(min_length=1)
    staff: _Words = ()
    hub_groups: HubGroups = HubGroups()

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        uses = Counter(name.casefold() for name in (*self.assignments, *RESERVED))
        sheets = Counter(one.worksheet for one in self.assignments.values() if one.worksheet)
        for name, one in self.assignments.items():
            if one.worksheet and sheets[one.worksheet] > 1:
                raise ValueError(
                    f"assignments.{name}: another has its worksheet. Each has its own."
                )
            if uses[name.casefold()] > 1:
                raise ValueError(f"assignments.{name}: that name is taken. Choose another.")
            if self.categories and one.category not in self.categories:
                given = (
                    f"there is no category {one.category!r}"
                    if one.category
                    else "give it a category"
                )
                raise ValueError(
                    f"assignments.{name}: {given}. {suggest(one.category or '', self.categories)}"
                )
        for name, category in self.categories.items():
            if category.weight is None and len(self.categories) > 1:
                raise ValueError(f"categories.{name}: give it a weight.")
        if self.categories and all(one.weight == 0 for one in self.categories.values()):
            raise ValueError("categories: every weight is 0.")
        return self


@dataclass(frozen=True)
class Assignment:
    name: str
    lessons: tuple[Path, ...]
    submissions: Path | None
    due: datetime | None
    due_zone: str | None
    category: str
    groups: str | None
    worksheet: Path | None
    opens: datetime | None
    closes: datetime | None
    time_limit: timedelta | None


@dataclass(frozen=True)
class Course:
    path: Path
    title: str
    roster: Path
    encoding: str | None
    timezone: str | None
    late: Late
    scorer: str | None
    timeout: float | None
    categories: Mapping[str, Category]
    """With none in the file, there is one, whose name is empty."""
    assignments: tuple[Assignment, ...]
    staff: tuple[str, ...]
    hub_groups: HubGroups
    warnings: tuple[str, ...]

    @property
    def zone(self) -> tzinfo | None:
        return read_zone(self.timezone) if self.timezone else None


def read_course(path: Path) -> Course:
    if path.is_dir():
        path /= "course.yml"
    try:
        data = parse(read_text(path).replace("\xa0", " "))
        if not isinstance(data, Mapping):
            raise ValueError("is not a course. It needs the keys `roster` and `assignments`.")
        given = _CourseFile.model_validate(data)
        assignments = tuple(_assignments(given, path.parent))
    except ValidationError as error:
        raise LessonrunError(f"{path}: {first_mistake(error)[1]}") from error
    except ValueError as error:
        raise LessonrunError(f"{path}: {error}") from error
    return Course(
        **{
            name: getattr(given, name)
            for name in ("encoding", "timezone", "late", "scorer", "timeout", "staff", "hub_groups")
        },
        path=path,
        title=given.title or path.resolve().parent.name,
        roster=_within(path.parent, given.roster),
        categories=given.categories or {"": Category()},
        assignments=assignments,
        warnings=tuple(f"{path.name}: {said}" for said in _warnings(given, assignments)),
    )


def _assignments(course: _CourseFile, folder: Path) -> Iterator[Assignment]:
    zone = read_zone(course.timezone) if course.timezone else None
    for name, one in course.assignments.items():
        times = _times(name, one, zone)
        yield Assignment(
            name,
            tuple(_within(folder, lesson) for lesson in one.lessons),
            _within(folder, one.submissions) if one.submissions else None,
            opens=times.get("opens"),
            due=times.get("due"),
            due_zone=zone_named_in(one.due, zone) if one.due else None,
            closes=times.get("closes"),
            time_limit=one.time_limit,
            category=str(one.category) if course.categories else "",
            groups=one.groups,
            worksheet=_within(folder, one.worksheet) if one.worksheet else None,
        )


def _times(name: str, given: _Assignment, zone: tzinfo | None) -> dict[str, datetime]:
    """Read those of an assignment's times that it has, which must come in order."""
    times = {}
    for key, text in {"opens": given.opens, "due": given.due, "closes": given.closes}.items():
        try:
            if text:
                times[key] = read_time(text, zone, at_start_of_day=key == "opens")
        except ValueError as error:
            raise ValueError(f"assignments.{name}.{key}: {error}") from error
    for earlier, later in pairwise(times):
        if times[later] < times[earlier]:
            raise ValueError(f"assignments.{name}: `{later}` is before `{earlier}`.")
    return times


def _within(folder: Path, path: str) -> Path:
    return folder / (Path(path).expanduser() if path.startswith("~/") else path)


def _warnings(course: _CourseFile, assignments: tuple[Assignment, ...]) -> Iterator[str]:
    weights = [one.weight for one in course.categories.values() if one.weight is not None]
    if len(weights) > 1 and round(sum(weights), 6) not in (1, 100):
        yield f"the weights add up to {sum(weights):g}, so each counts as its share of that."
    sizes = Counter(one.category for one in assignments)
    for name, category in course.categories.items():
        if not sizes[name]:
            yield f"no assignment is in the category {name!r}, so it does not count."
        elif category.drop_lowest >= sizes[name]:
            yield f"{name} would drop all its assignments, so the best one is kept."
    if not course.categories and any(one.category for one in course.assignments.values()):
        yield "there are no `categories`, so `category` is not used, and every point counts alike."
    if not course.timezone and any(
        (one.due or one.opens or one.closes) and not one.due_zone for one in assignments
    ):
        yield "there is no `timezone`, so due dates are in this machine's."
    penalty = Penalty.read(course.late.penalty or "0")
    if 0 < penalty.amount < 1 and not penalty.is_percent:
        yield f"the late penalty is {penalty} a day. For a share, write {100 * penalty.amount:g}%."
    if (penalty.amount or course.late.slip_days) and not any(one.due for one in assignments):
        yield "there is a late policy, but no assignment has a `due`."
