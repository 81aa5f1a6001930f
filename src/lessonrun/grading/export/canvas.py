"""Write the CSV that Canvas's gradebook imports."""

from pathlib import Path

from lessonrun.course.people.words import words_of
from lessonrun.course.roster.columns import CANVAS_ASSIGNMENT
from lessonrun.errors import LessonrunError, suggest
from lessonrun.grading.export.source import Export
from lessonrun.tables import Cell, write_csv

_WHO = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_POINTS_POSSIBLE = "Points Possible"
_EXCUSED = "EX"


def write_canvas(export: Export, path: Path) -> None:
    heading, out_of = _column(export)
    rows: list[list[Cell]] = []
    is_anyone_known = False
    for one in export:
        who = one.learner
        if not (who.canvas_id or (who.on_roster and (who.number or who.login))):
            export.warnings.append(f"{who.key} is left out: Canvas would not know who that is.")
            continue
        is_anyone_known = True
        points = _EXCUSED if one.status == "excused" else export.points(one, out_of)
        if points is not None:
            rows.append([who.shown_name, who.canvas_id, who.number, who.login, who.section, points])
    if not is_anyone_known:
        raise LessonrunError(
            "Canvas would know none of these learners. Grade again with --roster and the CSV "
            "that Canvas's gradebook exports."
        )
    write_csv(path, [[*_WHO, heading], [_POINTS_POSSIBLE, "", "", "", "", out_of], *rows])


def _column(export: Export) -> tuple[str, float]:
    """Return the heading of the assignment in Canvas's own export, and what it is out of there."""
    roster = export.systems_file()
    header = roster.table.header if roster and roster.is_from_canvas else ()
    titles = {
        at: one[1] for at, cell in enumerate(header) if (one := CANVAS_ASSIGNMENT.fullmatch(cell))
    }
    if not (roster and titles):
        return export.title, export.max_points
    names = [export.title]
    if not export.column:
        names += [
            export.policy.assignment or "",
            export.books[0].lesson.id * (len(export.books) == 1),
        ]
    wanted = {"".join(words_of(name)) for name in names if name}
    found = [
        at for at in titles if wanted & {"".join(words_of(one)) for one in (titles[at], header[at])}
    ]
    if len(found) > 1:
        several = " or ".join(repr(header[at]) for at in found)
        raise LessonrunError(f"In Canvas, it could be {several}. Say which, with --column.")
    if not found:
        export.warnings.append(
            f"Canvas has no assignment {export.title!r}, and will offer to make one. To fill in "
            f"one that it has, name it with --column. {suggest(export.title, titles.values())}"
        )
        return export.title, export.max_points
    possible = (row[found[0]] for row in roster.table.rows[:3] if row[0] == _POINTS_POSSIBLE)
    return header[found[0]], export.out_of(next(possible, ""), "Canvas")
