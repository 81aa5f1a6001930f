"""What the JSON formats share: camelCase keys and a version."""

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from lessonrun.errors import LessonrunError, brief

RECORD_VERSION = 1
RESULT_VERSION = 1
LESSON_VERSION = 1
JOURNAL_VERSION = 1
COURSE_VERSION = 1


class Document(BaseModel):
    """The base of the JSON formats: frozen, with camelCase keys."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True)


def require_version(found: object, current: int, where: object) -> None:
    """Raise `LessonrunError` unless `found` is a format version that this release can read."""
    if type(found) is not int or found < 1:
        raise LessonrunError(f"{where}: formatVersion {brief(found)} is not a version number.")
    if found > current:
        raise LessonrunError(
            f"{where}: has format version {found}, and this lessonrun reads up to {current}. "
            "Upgrade lessonrun."
        )
