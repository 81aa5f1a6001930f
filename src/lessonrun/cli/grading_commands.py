"""The commands that take a class from its submissions to its grades."""

from pathlib import Path
from typing import Annotated

import typer

from lessonrun.cli.arguments import Jobs, LessonPath, Scorer, Timeout

app = typer.Typer()

Gradebook = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote.")]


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
    timeout: Timeout = None,
    jobs: Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to execute on.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Execute everything again.")] = False,
    sandbox: Annotated[bool, typer.Option(help="Isolate each submission's code.")] = True,
    scorer: Scorer = None,
) -> None:
    """Grade a class's submissions. Run it again to resume, or to regrade.

    The gradebook remembers --roster, --due, --late-penalty, --scorer and --timeout. Give `none`
    to drop one of the first four.
    """
    from lessonrun.cli.grade_view import GradeView
    from lessonrun.grading.grade import GradeOptions, grade
    from lessonrun.grading.gradebook.policy import PolicyChanges

    changes = PolicyChanges(roster, due, late_penalty, timeout, scorer)
    with GradeView(out) as view:
        options = GradeOptions(changes, sandbox, jobs, cluster, fresh, view.advance)
        summary = grade(lesson, submissions, out, options)
    view.show(summary)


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
    sandbox: Annotated[bool, typer.Option(help="Isolate each submission's code.")] = True,
) -> None:
    """Grade old submissions, and compare each mark with nbgrader's or otter's."""
    from lessonrun.cli.import_view import show_comparison
    from lessonrun.cli.terminal import complain
    from lessonrun.errors import LessonrunError
    from lessonrun.files import require_no_input
    from lessonrun.grading.comparison import COMPARISON, compare, write_comparison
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
def review(
    folder: Gradebook,
    port: Annotated[int, typer.Option(metavar="N", help="By default, any free one.")] = 0,
    marker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is marking.  [default: your login]")
    ] = None,
    hide_names: Annotated[
        bool, typer.Option("--hide-names", help="Start with the learners' names hidden.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Mark answers in the browser, the doubtful ones first."""
    import getpass
    import threading
    import webbrowser

    from lessonrun.grading.review.server import ReviewServer

    server = ReviewServer(folder, marker or getpass.getuser(), port, hide_names=hide_names)
    print(f"Review at {server.url}\nEach mark is saved at once. Ctrl+C stops.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()


@app.command()
def report(folder: Gradebook) -> None:
    """Write a feedback page for each learner, and a report on the class."""
    from lessonrun.cli.terminal import count
    from lessonrun.grading.relearn import settled_grades
    from lessonrun.grading.reports.pages import FEEDBACK, write_feedback, write_report

    with settled_grades(folder) as grades:
        pages, page = write_feedback(grades), write_report(grades)
    print(f"Wrote {page}, and {count(len(pages), 'page')} in {folder / FEEDBACK}")


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="What `grade` wrote; for gradescope, or a lesson.")
    ],
    to: Annotated[str, typer.Option(metavar="SYSTEM", help="canvas, moodle or gradescope.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, in DIR.")] = None,
    sandbox: Annotated[bool, typer.Option(help="Whether Gradescope must sandbox the code.")] = True,
) -> None:
    """Write the grades for Canvas or Moodle, or an autograder for Gradescope."""
    from lessonrun.cli.terminal import warn
    from lessonrun.grading.export.systems import export

    path, warnings = export(folder, to, out, sandbox=sandbox)
    for warning in warnings:
        warn(warning)
    print(f"Wrote {path}")
