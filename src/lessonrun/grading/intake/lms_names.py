"""The names that Canvas and Moodle give to the files in their downloads."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from lessonrun.course.roster import Learner, Roster

CANVAS, MOODLE = COLUMNS = ("canvas_id", "moodle_id")

_CANVAS = re.compile(r"([^\W_A-Z][^\s_A-Z]*)_(LATE_|late_)?(\d{1,20})_(\d{1,20})_(.+)")
_MOODLE = re.compile(r"(.+)_(\d+)_assignsubmission_.*")
_SHORTEST_ID = 3


@dataclass(frozen=True)
class LmsName:
    """What Canvas or Moodle has put in the name of a file: whose it is, and whether it is late."""

    column: str
    """The field of a `Learner` that holds `number`."""
    name: str
    number: str
    is_late: bool = False
    attachment: int = 0
    file: str = field(default="", compare=False)
    """What the learner called it."""

    def on(self, roster: Roster) -> Learner | None:
        """Find the learner on the roster whom this name refers to."""
        found = roster.numbered(self.column, self.number) or roster.named(self.name)
        if self.column == MOODLE:  # Its numbers change from one assignment to the next.
            return found
        if found is None and len(self.number) >= _SHORTEST_ID:
            found = roster.named(self.number)
        return found if found and found.canvas_id in ("", self.number) else None


def read(names: Collection[str], roster: Roster) -> dict[str, LmsName]:
    """Parse those of a download's top-level names that Canvas or Moodle made."""
    moodle, canvas = {}, {}
    for name in names:
        if found := _MOODLE.fullmatch(name):
            moodle[name] = LmsName(MOODLE, found[1], found[2])
        elif found := _CANVAS.fullmatch(name):
            parsed = LmsName(CANVAS, found[1], found[3], bool(found[2]), int(found[4]), found[5])
            if parsed.on(roster) or not roster.named_in(found[5])[0]:
                canvas[name] = parsed
    # `lab_3_2027_ash` fits Canvas's pattern too. But Canvas gives each file a number of its own,
    # and a download is not all one learner's.
    is_one_prefix = len(canvas) > 2 and len({one.number for one in canvas.values()}) == 1
    if is_one_prefix or 2 * len(set(canvas.values())) <= len(canvas):
        return moodle
    return moodle | canvas
