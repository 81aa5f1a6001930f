"""Write what Moodle takes: a gradebook import, the grading worksheet, or a zip of feedback."""

import html
import re
from collections import defaultdict
from pathlib import Path

from lessonrun.authoring.wheel import zipped
from lessonrun.course.people.matcher import Matcher
from lessonrun.course.roster.worksheet import participant
from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE, file_names, write_atomic
from lessonrun.grading.export.source import Export
from lessonrun.grading.gradebook.assignment import AssignmentGrades
from lessonrun.grading.intake import lms_names
from lessonrun.grading.intake.transfers import top_of
from lessonrun.grading.reports.pages import feedback_page
from lessonrun.tables import Cell, write_csv

_USER_FIELDS = {"email": "Email address", "login": "Username", "number": "ID number"}


def write_grade_import(export: Export, path: Path) -> None:
    """Write the gradebook's import. Strangers are left out, since one would fail it all."""
    learners = list(export)
    counts = {f: sum(bool(getattr(one.learner, f)) for one in learners) for f in _USER_FIELDS}
    has_roster = bool(export.policy.roster)
    field = max(counts, key=counts.__getitem__) if has_roster and any(counts.values()) else "key"
    known = []
    for one in learners:
        who, name = one.learner, getattr(one.learner, field)
        is_a_guess = field == "key" and (" " in name or name == who.moodle_id)
        if not name or is_a_guess or (has_roster and not who.on_roster):
            export.warnings.append(f"{who.key} is left out: Moodle would not know who that is.")
        else:
            known.append((name, one))
    if not known:
        raise LessonrunError(
            "Moodle would know none of these learners. Grade again with --roster and a CSV that "
            "has their email addresses or user names, or export --to moodle-worksheet."
        )
    if field == "key":
        field = "email" if all("@" in name for name, _ in known) else "login"
        export.warnings.append(
            f"No roster gives their {_USER_FIELDS[field]}, so their names are used."
        )
    graded = ((name, export.points(one, export.max_points), _comment(one)) for name, one in known)
    rows = [(name, points, comment) for name, points, comment in graded if points is not None]
    if any(points > export.max_points for _, points, _ in rows):
        export.warnings.append(
            "Some have extra credit, which Moodle takes only with unlimited grades on."
        )
    width = 2 + any(comment for *_, comment in rows)
    table: list[tuple[Cell, ...]] = [(_USER_FIELDS[field], export.title, "Feedback"), *rows]
    write_csv(path, (row[:width] for row in table))


def write_worksheet(export: Export, path: Path) -> None:
    """Fill in the assignment's grading worksheet, in its own language."""
    roster = export.systems_file()
    if not (roster and (sheet := roster.worksheet)):
        raise LessonrunError(
            "This needs the assignment's grading worksheet from Moodle. Give it with --roster."
        )
    table = roster.table
    if sheet.grade is None:
        raise LessonrunError(f"{roster.path}: has no column for a grade in points.")
    out_of = export.out_of(table.rows[0][sheet.maximum] if sheet.maximum else "", "Moodle")
    graded = {one.learner.key: one for one in export}
    matcher = Matcher(one.learner for one in graded.values())
    listed = {one.moodle_id: one for one in roster.learners(export.policy.zone) if one.moodle_id}
    rows: list[list[Cell]] = []
    for row in table.rows:
        theirs = listed.get(participant(row[0]))
        one = graded.pop((theirs and matcher.same_person(theirs)) or "", None)
        if one is None:
            export.warnings.append(
                f"{theirs or row[0]} is left out: the gradebook has no such learner."
            )
        elif (points := export.points(one, out_of)) is not None:
            if points > out_of:
                export.warnings.append(
                    f"{one.learner.key} gets {out_of:g}, the most that Moodle takes."
                )
            cells: list[Cell] = [*row.raw, *[""] * (len(table.header) - len(row.raw))]
            cells[sheet.grade] = min(points, out_of)
            if sheet.feedback and (comment := _comment(one)):  # A blank would erase what is there.
                cells[sheet.feedback] = comment
            rows.append(cells)
    export.warnings.extend(
        f"{key} is left out: they are not in the worksheet."
        for key, one in graded.items()
        if not one.unfinished
    )
    if not sheet.feedback and any(one.comments() for one in export):
        export.warnings.append(
            "The worksheet has no column for feedback, so comments are left out."
        )
    write_csv(path, [list(table.header), *rows])


def write_feedback_zip(export: Export, path: Path) -> None:
    """Write each feedback page under the name by which Moodle knows whose it is."""
    folders: dict[str, list[AssignmentGrades]] = defaultdict(list)
    for one in export:
        if folder := _folder(one):
            folders[folder].append(one)
        elif not one.unfinished:
            export.warnings.append(
                f"{one.learner.key} is left out: Moodle would not know who that is."
            )
    if not folders:
        raise LessonrunError(
            "Moodle would know none of these learners. Grade Moodle's own download, or give its "
            "grading worksheet as the roster."
        )
    members, names = {}, file_names(grades.lesson.id for grades in export.books)
    for folder, (first, *others) in folders.items():
        if any((one.comments(), one.share) != (first.comments(), first.share) for one in others):
            export.warnings.append(
                f"{first.learner.group} is left out: its members' marks or comments differ, and "
                "Moodle would show one page to them all."
            )
        elif export.points(first, export.max_points) is not None:
            for grades in export.books:
                if sheet := grades.of(first.learner.key):
                    page = feedback_page(grades, sheet, first.learner.group if others else None)
                    members[f"{folder}/feedback-{names[grades.lesson.id]}.html"] = page.encode()
    write_atomic(path, zipped(members), PRIVATE)


def _folder(one: AssignmentGrades) -> str | None:
    """Name a folder as Moodle does. Only the number counts, which for a group is the group's."""
    learner, matcher = one.learner, Matcher([one.learner])
    senders = lms_names.read([top_of(notebook.receipt) for notebook in one.notebooks], matcher)
    name, number = learner.shown_name, learner.moodle_id
    for sender in senders.values():
        if sender.column == lms_names.MOODLE and matcher.group_named(sender.name):
            name, number = sender.name, sender.number
    # Every version reads the name with its closing `_`, and none allows another before the number.
    name = re.sub(r"[^\w '-]|_", " ", name).strip()
    return f"{name}_{number}_assignsubmission_file_" if number.isdecimal() else None


def _comment(one: AssignmentGrades) -> str:
    """Write a learner's comments as HTML, which is how Moodle shows them."""
    return "<br>".join(
        html.escape(text, quote=False).replace("\n", "<br>") for text in one.comments()
    )
