"""The commands with which a person marks answers, and settles what grading could not."""

import getpass
import math
from typing import TYPE_CHECKING, Annotated

import typer

from lessonrun.cli.arguments import Gradebook
from lessonrun.errors import LessonrunError

if TYPE_CHECKING:
    from lessonrun.grading.gradebook.totals import ClassGrades

app = typer.Typer()

Marker = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who is marking.  [default: your login]")
]


@app.command()
def review(
    folder: Gradebook,
    port: Annotated[int, typer.Option(metavar="N", help="By default, any free one.")] = 0,
    marker: Marker = None,
    hide_names: Annotated[
        bool, typer.Option("--hide-names", help="Start with the learners' names hidden.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Mark answers in the browser, the doubtful ones first."""
    import threading
    import webbrowser

    from lessonrun.grading.gradebook.folders import one_gradebook
    from lessonrun.grading.review.server import ReviewServer

    server = ReviewServer(one_gradebook(folder), _who(marker), port, hide_names=hide_names)
    print(f"Review at {server.url}\nEach mark is saved at once. Ctrl+C stops.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()


@app.command()
def mark(
    folder: Gradebook,
    learner: Annotated[str, typer.Argument(metavar="LEARNER", help="Their id or full name.")],
    question: Annotated[
        str | None, typer.Argument(metavar="[QUESTION]", help="Its id, such as q2 or hw1.q2.")
    ] = None,
    points: Annotated[str | None, typer.Argument(metavar="[POINTS]")] = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Go back to the automatic points.")
    ] = False,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="For the learner.")] = None,
    why: Annotated[str, typer.Option(metavar="TEXT", help="For the record.")] = "",
    alone: Annotated[
        bool, typer.Option("--alone", help="Leave out the rest of their group.")
    ] = False,
    marker: Marker = None,
) -> None:
    """Set or withdraw a mark without the page. With no points, show the marks and their history."""
    from lessonrun.cli.terminal import say
    from lessonrun.cli.views.marks import show_marks
    from lessonrun.grading.marking import by_command

    if withdraw and (points or not question):
        raise LessonrunError("--withdraw takes a learner and a question, and no points.")
    if (comment or why) and not (points or withdraw):
        raise LessonrunError("Give the points too: lessonrun mark DIR LEARNER QUESTION POINTS.")
    with by_command.opened(folder) as books:
        if question is None:
            for grades in books:
                show_marks(grades, by_command.learner_named(grades, learner))
            return
        grades, name = by_command.question_named(books, question)
        keys = [by_command.learner_named(grades, learner)]
        if points or withdraw:
            figure = _points(points) if points else None
            keys = by_command.set_mark(
                grades, keys[0], name, figure, _who(marker), comment=comment, why=why, alone=alone
            )
        for key in keys:
            show_marks(grades, key, name)
        if grades.policy.assignment and (points or withdraw):
            say("Run `lessonrun course` again to bring the term's totals up to date.")


@app.command()
def confirm(
    folder: Gradebook,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A submission's file or folder.")
    ] = None,
    learner: Annotated[
        str | None,
        typer.Argument(
            metavar="[LEARNER]", help="Whose it is, or `none` if nobody's on the roster."
        ),
    ] = None,
    ignore: Annotated[bool, typer.Option("--ignore", help="Do not grade it at all.")] = False,
    copy: Annotated[
        str | None,
        typer.Option(metavar="LEARNER", help="On the class server, whose copy counts for a group."),
    ] = None,
    marker: Marker = None,
) -> None:
    """Say whose a submission is. With no name, list those that are held."""
    from lessonrun.cli.terminal import say
    from lessonrun.cli.views.marks import show_held
    from lessonrun.grading.marking import by_command

    with by_command.opened(folder) as books:
        if copy:
            if name or ignore:
                raise LessonrunError("Give --copy by itself, with no other name.")
            key = by_command.choose_copy(books, copy)
            say(f"The copy of {key} counts for their group. Grade again to apply it.")
            return
        if name is None:
            show_held(books)
            return
        if (learner is None) != ignore:
            raise LessonrunError(f"Say whose {name!r} is, or `none`, or else give --ignore.")
        owner = None if learner == "none" else learner
        fate = by_command.confirm(books, name, owner, _who(marker), ignore=ignore)
        say(f"{name} is {fate}. Run `lessonrun {_regrading(books)}` again to apply it.")


@app.command()
def late(
    folder: Gradebook,
    learners: Annotated[
        list[str] | None, typer.Argument(metavar="[LEARNER]...", help="By default, all in doubt.")
    ] = None,
    days: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=10_000, help="How late they are. 0 is on time."),
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Go by the files' own times.")] = False,
    marker: Marker = None,
) -> None:
    """Decide how late submissions are. With no option, list those that are in doubt."""
    from lessonrun.cli.terminal import say
    from lessonrun.cli.views.marks import show_doubts, show_rulings
    from lessonrun.grading.marking import by_command

    if accept and days is not None:
        raise LessonrunError("Give --days or --accept, not both.")
    with by_command.opened(folder) as books:
        if not (accept or days is not None):
            if learners:
                raise LessonrunError("Say how late they are, with --days N or --accept.")
            show_doubts(books)
            return
        if learners and len({grades.policy.assignment for grades in books}) > 1:
            example = books[0].book.folder.parent
            raise LessonrunError(f"{folder}: is a course. Give one assignment, such as {example}.")
        rulings = [
            by_command.rule_on_lateness(one, learners or (), days, _who(marker)) for one in books
        ]
        show_rulings(books, rulings)
        if any(rulings) and books[0].policy.assignment:
            say("Run `lessonrun course` again to apply it.")


def _who(marker: str | None) -> str:
    return marker or getpass.getuser()


def _regrading(books: "list[ClassGrades]") -> str:
    return "course" if books[0].policy.assignment else "grade"


def _points(text: str) -> float:
    try:
        points = float(text.replace(",", "."))
    except ValueError:
        points = math.nan
    if not math.isfinite(points):
        raise LessonrunError(
            f"{text!r} is not a number of points. To withdraw a mark, give --withdraw."
        )
    return points
