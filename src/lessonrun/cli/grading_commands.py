"""The commands that take a class from its submissions to its grades."""

from pathlib import Path
from typing import Annotated

import typer

from lessonrun.cli.arguments import (
    Cluster,
    Encoding,
    Gradebook,
    Jobs,
    LessonPath,
    Sandbox,
    Scorer,
    Timeout,
)

app = typer.Typer()

Fresh = Annotated[bool, typer.Option("--fresh", help="Execute everything again.")]


@app.command()
def grade(
    lesson: LessonPath,
    submissions: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help="A folder, or a Canvas or Moodle zip.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the gradebook goes.")],
    roster: Annotated[
        str | None, typer.Option(metavar="CSV", help="The class, with extensions and excuses.")
    ] = None,
    due: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as '2027-03-01 17:00 Europe/Paris'.")
    ] = None,
    late_penalty: Annotated[
        str | None, typer.Option(metavar="COST", help="For each day late: 10%, or points.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of times that name none.  [default: --due's]"),
    ] = None,
    trust_file_times: Annotated[
        bool | None, typer.Option(help="Let a file's own time make it late.", show_default=False)
    ] = None,
    groups: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The roster's column of groups.")
    ] = None,
    encoding: Encoding = None,
    timeout: Timeout = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    fresh: Fresh = False,
    sandbox: Sandbox = True,
    scorer: Scorer = None,
) -> None:
    """Grade a class's submissions. Run it again to resume, or to regrade.

    The gradebook remembers the options about the roster, lateness, the scorer and the timeout.
    Give `none` to drop one, as in --due none.
    """
    from lessonrun.cli.views.grade import GradeView
    from lessonrun.grading.grade import GradeOptions, grade
    from lessonrun.grading.gradebook.policy import PolicyChanges

    changes = PolicyChanges(
        roster, due, late_penalty, timeout, scorer, timezone, encoding, groups, trust_file_times
    )
    with GradeView(out) as view:
        options = GradeOptions(changes, sandbox, jobs, cluster, fresh, view.advance)
        summary = grade(lesson, submissions, out, options)
    view.show(summary)


@app.command()
def course(
    file: Annotated[Path, typer.Argument(metavar="COURSE", help="The course.yml.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the totals and gradebooks go.")],
    encoding: Encoding = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    fresh: Fresh = False,
    sandbox: Sandbox = True,
) -> None:
    """Grade every assignment of a course, and give the term's totals. Run it again to update."""
    from dataclasses import replace

    from lessonrun.cli.views.course import show_term
    from lessonrun.cli.views.grade import GradeView
    from lessonrun.course.course_file import read_course
    from lessonrun.grading.grade import GradeOptions
    from lessonrun.grading.term.pages import write_term
    from lessonrun.grading.term.run import grade_course
    from lessonrun.server.store import existing_store

    read = read_course(file)
    read = replace(read, encoding=encoding or read.encoding)
    served = None
    if store := existing_store(out):
        from lessonrun.server.answers.collect import ServedWork

        served = ServedWork(read, store)
    with GradeView(out) as view:
        options = GradeOptions(
            sandbox=sandbox, jobs=jobs, cluster=cluster, fresh=fresh, on_progress=view.advance
        )
        term = grade_course(read, out, options, view.begin, served=served)
        term.warnings += served.warnings if served else []
        write_term(term)
    show_term(term, view.seconds)


@app.command()
def compare(
    lessons: Annotated[
        Path, typer.Argument(metavar="LESSON", help="An imported lesson, or a folder of them.")
    ],
    submissions: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help="Work that the old tool has graded.")
    ],
    marks: Annotated[
        Path,
        typer.Argument(
            metavar="MARKS", help="nbgrader's gradebook.db, or otter's final_grades.csv."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report and gradebooks go.")],
    jobs: Jobs = None,
    sandbox: Sandbox = True,
) -> None:
    """Grade old submissions, and compare each mark with nbgrader's or otter's."""
    from lessonrun.cli.terminal import complain
    from lessonrun.cli.views.importing import show_comparison
    from lessonrun.errors import LessonrunError
    from lessonrun.files import require_no_input
    from lessonrun.grading.comparing.comparison import COMPARISON, compare, write_comparison
    from lessonrun.grading.grade import GradeOptions
    from lessonrun.lesson.load import load_lessons

    require_no_input(out / COMPARISON, [marks])
    loaded, refused = load_lessons([lessons])
    pairs, options = [], GradeOptions(sandbox=sandbox, jobs=jobs)
    for lesson in loaded:
        try:
            pairs += compare(lesson, submissions, marks, out / lesson.id, options)
        except LessonrunError as error:
            refused[lesson.path] = error
    if pairs:
        write_comparison(out / COMPARISON, pairs)
        show_comparison(pairs, out / COMPARISON)
    elif not refused:
        print("There is no automatic mark to compare.")
    for problem in refused.values():
        complain(problem)
    raise typer.Exit(2 if refused else 0 if all(one.agrees for one in pairs) else 1)


@app.command()
def report(folder: Gradebook) -> None:
    """Write a feedback page for each learner, and a report on the class."""
    from lessonrun.cli.terminal import count, say
    from lessonrun.grading.gradebook.folders import gradebooks_in
    from lessonrun.grading.marking.relearn import settled_grades
    from lessonrun.grading.reports.pages import FEEDBACK, write_feedback, write_report

    for one in gradebooks_in(folder):
        with settled_grades(one) as grades:
            pages, page = write_feedback(grades), write_report(grades)
        say(f"Wrote {page}, and {count(len(pages), 'page')} in {one / FEEDBACK}")


@app.command()
def similar(folder: Gradebook) -> None:
    """List the submissions that are unusually alike, for a person to read."""
    from lessonrun.cli.terminal import count, say
    from lessonrun.grading.marking.by_command import opened
    from lessonrun.grading.reports.similarity import write_similar

    with opened(folder) as books:
        for page, pairs in map(write_similar, books):
            say(f"Wrote {page}, with {count(pairs, 'pair')} of learners")


@app.command()
def export(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="What `grade` or `course` wrote; for gradescope, or a lesson."
        ),
    ],
    to: Annotated[
        str,
        typer.Option(
            metavar="SYSTEM",
            help="canvas, moodle, moodle-worksheet, moodle-feedback or gradescope.",
        ),
    ],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, in DIR.")] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's name in that system.")
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV", help="A newer Canvas export or worksheet; for gradescope, the class."
        ),
    ] = None,
    sandbox: Annotated[bool, typer.Option(help="Whether Gradescope must sandbox the code.")] = True,
) -> None:
    """Write the grades or feedback for Canvas or Moodle, or an autograder for Gradescope."""
    from lessonrun.cli.terminal import say, warn
    from lessonrun.grading.export.systems import ExportOptions, export

    for path, warnings in export(folder, to, ExportOptions(out, column, roster, sandbox)):
        for warning in warnings:
            warn(warning)
        say(f"Wrote {path}")
