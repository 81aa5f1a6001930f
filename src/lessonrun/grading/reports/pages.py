"""Write a feedback page for each learner, and a report on the class."""

import statistics
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from lessonrun.files import file_names, write_atomic
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.reports import plots
from lessonrun.grading.reports.answer_text import answer_text
from lessonrun.grading.reports.rich_grade import RichGrade
from lessonrun.grading.reports.statistics import analyse, mean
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
        page = render(
            __package__,
            "feedback.html",
            title=grades.lesson.title,
            learner_grades=learner_grades,
            text=answer_text,
            rich=partial(RichGrade, grades.lesson),
        )
        pages.append(folder / f"{names[learner_grades.key]}.html")
        write_atomic(pages[-1], page.encode())
    for stale in set(folder.glob("*.html")) - set(pages):
        if b'name="generator" content="lessonrun"' in stale.read_bytes():
            stale.unlink()
    return pages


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
