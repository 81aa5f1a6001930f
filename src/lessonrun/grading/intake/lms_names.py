"""The names that Canvas and Moodle give to the files in their downloads."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from lessonrun.course.people.matcher import Matcher

CANVAS, ANONYMOUS, MOODLE = COLUMNS = ("canvas_id", "anonymous_id", "moodle_id")

_AFTER_THE_NAME = r"_(?P<late>LATE_|late_)?(?P<number>\d{1,20})_"
_THE_FILE = r"(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS = re.compile(rf"(?P<name>[^\W_A-Z][^\s_A-Z]*){_AFTER_THE_NAME}{_THE_FILE}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<number>[A-Za-z\d]{{3,20}})_{_THE_FILE}")
_MOODLE = re.compile(r"(.+?)_(?:(\d*)_)?assignsubmission_(?:[a-z]+_?)?(.*)")
_LONG_NUMBER = 1000


@dataclass(frozen=True)
class LmsName:
    """What Canvas or Moodle has put in the name of a file: whose it is, and whether it is late."""

    column: str
    """The field of a `Learner` that holds `number`."""
    name: str
    """A learner's or a group's."""
    number: str
    is_late: bool = False
    attachment: int = 0
    file: str = field(default="", compare=False)
    """What the learner called it."""

    @property
    def label(self) -> str:
        return f"{self.name}_{self.number}".rstrip("_")


def read(names: Collection[str], matcher: Matcher) -> dict[str, LmsName]:
    """Parse those of a download's top-level names that Canvas or Moodle made."""
    numbers = {learner.canvas_id for learner in matcher.learners.values()}
    sure, likely = {}, {}
    for name in names:
        if found := _MOODLE.fullmatch(name):
            sure[name] = LmsName(MOODLE, found[1], found[2] or "", file=found[3])
        elif found := _ANONYMOUS.fullmatch(name):
            sure[name] = _from_canvas(ANONYMOUS, "anon", found)
        elif parsed := _with_known_number(name, numbers):
            sure[name] = parsed
        elif found := _CANVAS.fullmatch(name):
            parsed = _from_canvas(CANVAS, found["name"], found)
            is_named = matcher.group_named(parsed.name) or matcher.is_whole_name(parsed.name)
            if is_named or not matcher.match(parsed.file.partition(".")[0]).sure:
                likely[name] = parsed
    # `lab_3_2027_ash` fits Canvas's pattern too. But Canvas gives each file a number of its own.
    is_one_prefix = len(likely) > 2 and len({one.number for one in likely.values()}) == 1
    has_short_numbers = any(0 < one.attachment < _LONG_NUMBER for one in likely.values())
    if (is_one_prefix and has_short_numbers) or 2 * len(set(likely.values())) <= len(likely):
        return sure
    return sure | likely


def _with_known_number(name: str, numbers: Collection[str]) -> LmsName | None:
    """Split a name at a Canvas id from the roster, since a group's name may hold `_` and digits."""
    for start in (at for at, letter in enumerate(name) if letter == "_" and at):
        found = re.fullmatch(_AFTER_THE_NAME + _THE_FILE, name[start:])
        is_known = found and found["number"] in numbers and name[:start] == name[:start].lower()
        if found and is_known and int(found["attachment"] or _LONG_NUMBER) >= _LONG_NUMBER:
            return _from_canvas(CANVAS, name[:start], found)
    return None


def _from_canvas(column: str, name: str, found: re.Match[str]) -> LmsName:
    attachment, file = int(found["attachment"] or 0), found["file"] or ""
    return LmsName(column, name, found["number"], bool(found["late"]), attachment, file)
