"""Write a course's totals: course.csv, a page for each learner, and one for the staff."""

import statistics
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from lessonrun.course.lateness import Penalty
from lessonrun.course.times import in_words, read_zone
from lessonrun.files import file_names, write_atomic
from lessonrun.grading.reports.pages import remove_other_pages
from lessonrun.grading.reports.spreadsheets import NOTES
from lessonrun.grading.term.run import Term
from lessonrun.grading.term.standing import Entry, Standing
from lessonrun.render.pages import render
from lessonrun.tables import Cell, write_csv

TOTALS, STAFF, PAGES = "course.csv", "staff.html", "pages"


def write_term(term: Term) -> None:
    write_csv(term.out / TOTALS, _rows(term))
    notes = (
        [learner, one.name, status, note]
        for one in term.lessons
        for learner, status, said in one.summary.notes
        for note in said
    )
    write_csv(term.out / NOTES, [["learner", "assignment", "status", "note"], *notes])
    names = file_names(one.learner.key for one in term.standings)
    pages = {key: f"{PAGES}/{name}.html" for key, name in names.items()}
    shared = {"course": term.course, "policy": late_policy(term), "today": f"{term.now:%Y-%m-%d}"}
    for standing in term.standings:
        page = render(__package__, "learner.html", standing=standing, due=_due(term), **shared)
        write_atomic(term.out / pages[standing.learner.key], page.encode())
    remove_other_pages(term.out / PAGES, [term.out / one for one in pages.values()])
    page = render(__package__, "staff.html", pages=pages, **_for_staff(term), **shared)
    write_atomic(term.out / STAFF, page.encode())


def late_policy(term: Term) -> str:
    """Say in a sentence or two what lateness costs."""
    late = term.course.late
    penalty = Penalty.read(late.penalty or "0")
    of = " of the points earned" * penalty.is_percent
    said = [f"Each late day that has begun costs {penalty}{of}."] * bool(penalty.amount)
    said += [f"Work within {in_words(late.grace)} of its due date is on time."] * bool(late.grace)
    days = f"{late.slip_days} slip day{'s' * (late.slip_days > 1)}"
    said += [f"Each learner has {days}, spent in order of due date."] * bool(late.slip_days)
    return " ".join(said)


def _rows(term: Term) -> Iterator[list[Cell]]:
    names = [one.name for one in term.course.assignments]
    yield ["learner", "percent", *names, "status"]
    for one in term.standings:
        points = {entry.assignment.name: _points(entry) for entry in one.entries}
        status = "provisional" if one.is_provisional else "settled"
        yield [one.learner.key, one.total.percent, *map(points.get, names), status]


def _points(entry: Entry) -> float | None:
    return 0 if entry.status == "missing" else entry.points


def _due(term: Term) -> Any:
    def written(entry: Entry) -> str:
        name = term.course.timezone or entry.assignment.due_zone
        due: datetime | None = entry.due and entry.due.astimezone(read_zone(name) if name else None)
        return f"{due.day} {due:%b %Y, %H:%M %Z}" if due else ""

    return written


def _for_staff(term: Term) -> dict[str, Any]:
    percents = [one.total.percent for one in term.standings if one.total.percent is not None]
    behind = [(one, concerns) for one in term.standings if (concerns := list(one.concerns()))]
    behind.sort(key=lambda pair: (-len(pair[1]), pair[0].total.percent or 0))
    return {
        "standings": term.standings,
        "behind": behind,
        "median": statistics.median(percents) if percents else None,
        "assignments": list(_assignments(term.standings)),
        "lessons": term.lessons,
        "warnings": [
            *term.warnings,
            *(f"{one.name}: {said}" for one in term.lessons for said in one.summary.warnings),
        ],
    }


def _assignments(standings: list[Standing]) -> Iterator[dict[str, Any]]:
    for entries in zip(*(one.entries for one in standings), strict=True):
        shares = [one.share or 0 for one in entries if one.points is not None and one.possible]
        yield {
            "name": entries[0].assignment.name,
            "statuses": Counter(one.status for one in entries),
            "graded": sum(one.points is not None for one in entries),
            "late": sum(bool(one.days_late) for one in entries),
            "waiting": sum(not one.is_settled for one in entries),
            "median": statistics.median(shares) if shares else None,
        }
