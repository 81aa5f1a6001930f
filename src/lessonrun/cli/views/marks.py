"""What `mark`, `confirm` and `late` show."""

from collections.abc import Mapping, Sequence

from lessonrun.cli.terminal import say, wrap
from lessonrun.grading.gradebook.lateness import counted
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.marking.decisions import history


def show_marks(grades: ClassGrades, learner: str, only: str | None = None) -> None:
    """Print a learner's points for each question, or `only` one, and the history of its marks."""
    if (sheet := grades.of(learner)) is None:
        return
    whole = f"{_figure(sheet.points)} of {sheet.max_points:g}, {sheet.status}"
    say((f"{_where(grades)}{sheet.receipt.learner}", "bold"), f": {whole}")
    for name, line in sheet.lines.items():
        if only not in (None, name):
            continue
        scored = line.grade.result.points if line.grade else None
        automatic = "no automatic points" if scored is None else f"automatic: {scored:g}"
        state = "excused" if line.excused else automatic + ", to review" * line.needs_review
        say(f"  {name}: {_figure(line.points)} of {line.question.spec.points:g} ({state})")
        for mark in history(grades, learner, name):
            did = "withdrew it" if mark.points is None else f"gave {mark.points:g}"
            comment = f" Comment: {mark.comment}" * (mark.comment not in ("", mark.why))
            when = f"{mark.at[:16].replace('T', ' ')} UTC"
            say((f"    {when}  ", "dim"), wrap(f"{mark.who} {did}. {mark.why}{comment}", indent=6))


def show_held(books: Sequence[ClassGrades]) -> None:
    """Print the submissions that are held, or are nobody's on the roster."""
    unsure = [
        (grades, sheet)
        for grades in books
        for sheet in grades
        if grades.policy.roster and sheet.receipt.file and not sheet.receipt.learner.on_roster
        if sheet.receipt.timed_by != "server"
    ]
    for grades, sheet in unsure:
        said = (
            " ".join(sheet.receipt.queries) or "It is nobody's on the roster, and has its own row."
        )
        say((f"{_where(grades)}{sheet.key}", "bold"), f": {said}")
    say("Settle one with `lessonrun confirm DIR NAME LEARNER`." if unsure else "Nothing is held.")
    for grades in books:
        for doubt in dict.fromkeys(one.receipt.doubt for one in grades if one.receipt.comparison):
            if doubt:
                say((_where(grades), "bold"), doubt)


def show_doubts(books: Sequence[ClassGrades]) -> None:
    doubts = [(grades, sheet) for grades in books for sheet in grades if sheet.may_be_late]
    for grades, sheet in doubts:
        say((f"{_where(grades)}{sheet.key}", "bold"), f": {sheet.lateness.doubt}")
    advice = "Give --days 0 if they were on time, or --accept. Name learners to decide only theirs."
    say(advice if doubts else "No lateness is in doubt.")
    receipts = (one.receipt for own in books for one in own)
    if any(one.timed_by == "server" and one.doubt and not one.comparison for one in receipts):
        say("Work that reached the class server too late is decided on its live page.")


def show_rulings(books: Sequence[ClassGrades], rulings: Sequence[Mapping[str, int]]) -> None:
    for grades, ruled in zip(books, rulings, strict=True):
        for learner, days in ruled.items():
            say(f"{_where(grades)}{learner}: {f'{counted(days)} late' if days else 'on time'}")
    if not any(rulings):
        say("Nothing was decided: there is no such work in doubt, or no file's time to go by.")


def _where(grades: ClassGrades) -> str:
    assignment, lesson = grades.policy.assignment, grades.lesson.id
    return (
        ""
        if not assignment
        else f"{lesson}: "
        if assignment == lesson
        else f"{assignment}/{lesson}: "
    )


def _figure(points: float | None) -> str:
    return "blank" if points is None else f"{points:g}"
