"""Write a feedback page for each learner, and a report on the class."""

import statistics
from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import Any

from markupsafe import Markup

from lessonrun.files import file_names, write_atomic
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.reports import plots
from lessonrun.grading.reports.answer_text import answer_text
from lessonrun.grading.reports.rich_grade import RichGrade
from lessonrun.grading.reports.statistics import analyse, mean
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import as_mapping
from lessonrun.render.outputs import as_html
from lessonrun.render.pages import render

FEEDBACK, REPORT = "feedback", "report.html"


def write_feedback(grades: ClassGrades) -> list[Path]:
    """Write each learner's feedback page, delete outdated pages, and return the paths.

    The pages hold only what the results say to a learner, which quotes no hidden case.
    """
    folder = grades.book.folder / FEEDBACK
    names = file_names(grades.book.learners())
    pages = []
    for learner_grades in grades:
        pages.append(folder / f"{names[learner_grades.key]}.html")
        write_atomic(pages[-1], feedback_page(grades, learner_grades).encode())
    remove_other_pages(folder, pages)
    return pages


def feedback_page(grades: ClassGrades, sheet: LearnerGrades, whose: str | None = None) -> str:
    """Render a learner's feedback. `whose` names a group, if it is for all of them."""
    answers = [line.grade.answer for line in sheet.lines.values() if line.grade]
    may_tell = _after_hidden_cases(grades.lesson)

    def shown(line: QuestionGrade) -> Markup:
        if (grade := line.grade) is None or not line.question.spec.marked_by_hand:
            return Markup()
        outputs = () if line.question.id in may_tell else grade.outputs
        return as_html(
            (*grade.cells, *grade.pasted, *(outputs or grade.saved_outputs)), grades.book.picture
        )

    return render(
        __package__,
        "feedback.html",
        title=grades.lesson.title,
        whose=whose or sheet.receipt.learner.shown_name,
        learner_grades=sheet,
        text=partial(answer_text, with_files=False),
        files={
            name: text for one in answers for name, text in as_mapping(one.get("files")).items()
        },
        outputs=shown,
        rich=partial(RichGrade, grades.lesson),
    )


def _after_hidden_cases(lesson: Lesson) -> list[str]:
    """List the questions whose code runs with a hidden case or file, and so could print it."""
    if lesson.settings.grading_files:
        return list(lesson.questions)
    suites = ((name, one.spec.case_suite) for name, one in lesson.questions.items())
    return [name for name, _ in dropwhile(lambda one: not (one[1] and one[1].hidden), suites)]


def remove_other_pages(folder: Path, pages: Collection[Path]) -> None:
    """Delete the pages that lessonrun wrote in a folder before, and has not written this time."""
    for stale in set(folder.glob("*.html")) - set(pages):
        if b'name="generator" content="lessonrun"' in stale.read_bytes():
            stale.unlink()


def write_report(grades: ClassGrades) -> Path:
    questions, names = grades.lesson.questions.values(), file_names(grades.book.learners())
    rows: list[dict[str, Any]] = [
        {
            "key": learner_grades.key,
            "page": f"{FEEDBACK}/{names[learner_grades.key]}.html",
            "status": learner_grades.status,
            "points": learner_grades.points,
            "scaled": learner_grades.scaled_points,
            "notes": learner_grades.notes(),
        }
        for learner_grades in grades
    ]
    points = [row["scaled"] for row in rows if row["scaled"] is not None]
    items = analyse(questions, grades)
    max_points = grades.lesson.max_points
    page = render(
        __package__,
        "report.html",
        title=grades.lesson.title,
        rows=rows,
        statuses=Counter(row["status"] for row in rows).most_common(),
        max_points=max_points,
        mean=mean(points),
        median=statistics.median(points) if points else None,
        items=items,
        rich=partial(RichGrade, grades.lesson),
        plots=points
        and {
            "distribution": plots.distribution(points, max_points),
            "questions": plots.questions(items),
            "effort": plots.effort(items),
        },
    )
    write_atomic(grades.book.folder / REPORT, page.encode())
    return grades.book.folder / REPORT
