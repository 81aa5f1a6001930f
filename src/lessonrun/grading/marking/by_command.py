"""Set a mark, say whose a file is, or rule on lateness, in a gradebook or in a course's folder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lessonrun.course.people.matcher import Matcher
from lessonrun.errors import LessonrunError, suggest
from lessonrun.grading.gradebook.folders import gradebooks_in, note_a_ruling
from lessonrun.grading.gradebook.rows import Confirmation, LateRuling
from lessonrun.grading.gradebook.store import open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.group_copies import record_choice
from lessonrun.grading.intake import lms_names
from lessonrun.grading.intake.transfers import top_of, withdraw_marks
from lessonrun.grading.marking.decisions import Decision, record, view_of
from lessonrun.grading.marking.relearn import relearn
from lessonrun.grading.reports.spreadsheets import write_grades
from lessonrun.questions.marks import join
from lessonrun.records.cell import timestamp


@contextmanager
def opened(folder: Path) -> Iterator[list[ClassGrades]]:
    """Open a gradebook, or all those of an assignment or of a course."""
    with ExitStack() as stack:
        yield [
            ClassGrades(stack.enter_context(open_gradebook(one))) for one in gradebooks_in(folder)
        ]


def learner_named(grades: ClassGrades, name: str) -> str:
    enrolled = set(grades.book.learners())
    return (
        Matcher(one for one in grades.book.people().values() if one.key in enrolled).one(name).key
    )


def question_named(books: Sequence[ClassGrades], name: str) -> tuple[ClassGrades, str]:
    """Find a question by its id. In a course, `hw1.q2` names its assignment or lesson too."""
    found = [
        (grades, question)
        for grades in books
        for question in grades.lesson.questions
        if name
        in (question, f"{grades.lesson.id}.{question}", f"{grades.policy.assignment}.{question}")
    ]
    if len(found) > 1:
        ways = " or ".join(f"{grades.lesson.id}.{question}" for grades, question in found)
        raise LessonrunError(f"{name!r} could be {ways}. Write which, or give its own folder.")
    if not found:
        choices = (question for grades in books for question in grades.lesson.questions)
        raise LessonrunError(f"There is no question {name!r}. {suggest(name, choices)}")
    return found[0]


def set_mark(
    grades: ClassGrades,
    learner: str,
    question: str,
    points: float | None,
    who: str,
    *,
    comment: str | None,
    why: str,
    alone: bool,
) -> list[str]:
    """Set or withdraw a mark, and return whose. Its rubric items stay, as may its comment."""
    view, sheet = view_of(grades, learner, question), grades.of(learner, question)
    earlier = sheet and sheet.lines[question].override
    items = sheet.lines[question].items if sheet else ()
    if points is None and not earlier:
        raise LessonrunError(f"{learner} has no mark for {question} to withdraw.")
    if comment is None:
        comment = earlier.comment if earlier and points is not None else ""
    decision = Decision(
        question=question,
        learners=(learner,),
        answer_key=str(view),
        points=points,
        items=tuple(item.id for item in items),
        start=(points or 0) - sum(item.points for item in items),
        teaches=False,
        comment=comment,
        why=why or ("Withdrawn" if points is None else "Marked") + " with `lessonrun mark`.",
        alone=alone,
    )
    marked = record(grades, decision, who)
    relearn(grades.book.folder)
    return marked


def confirm(
    books: Sequence[ClassGrades], name: str, learner: str | None, who: str, *, ignore: bool
) -> str:
    """Record whose the files with a name are, or that they are nobody's. Say what was done."""
    found = [(grades, tops) for grades in books if (tops := _tops_named(grades, name))]
    places = sorted({str(grades.policy.assignment) for grades, _ in found})
    if len(places) > 1:
        raise LessonrunError(
            f"{name!r} is in {' and '.join(places)}. Give the folder of one of them."
        )
    if not found:
        held = (one.key for grades in books for one in grades if one.receipt.is_held)
        raise LessonrunError(f"No submission is called {name!r}. {suggest(name, held)}")
    for grades, tops in found:
        book = grades.book
        people, contents = book.people().values(), book.setting("contents")
        roster = Matcher((one for one in people if one.on_roster), book.setting("about"))
        owner = None if learner is None else roster.one(learner)
        with sole_writer(book.folder), book.transaction():
            for top in tops:
                if ignore and top not in contents:
                    _drop(grades, top)
                    continue
                label, key = book.setting("labels")[top], owner.key if owner else None
                one = Confirmation(
                    name=label, learner=key, is_ignored=ignore, who=who, at=timestamp()
                )
                earlier = book.confirmations().get(label)
                is_corrected = earlier and earlier.learner and not earlier.content
                if ignore or not (
                    is_corrected or not key or _is_only_theirs(top, label, key, roster)
                ):
                    content = contents[top][1] if top in contents else None
                    one = one.model_copy(update={"name": top, "content": content})
                elif top in book.confirmations():
                    book.confirm(one.model_copy(update={"name": top}))
                book.confirm(one)
    return "left aside" if ignore else f"{owner}'s" if owner else "graded under its own name"


def choose_copy(books: Sequence[ClassGrades], name: str) -> str:
    """Record that a learner's copy on the class server counts for their group. Return their key."""
    in_groups = [grades for grades in books if grades.policy.groups]
    if len(places := sorted({str(grades.policy.assignment) for grades in in_groups})) > 1:
        raise LessonrunError(f"{join(places)} have groups. Give the folder of one of them.")
    chosen = None
    for grades in in_groups:
        book, key = grades.book, learner_named(grades, name)
        if (receipt := book.receipt(key)) and (seen := receipt.comparison) and key in seen.members:
            with sole_writer(book.folder), book.transaction():
                record_choice(book, key, seen)
            chosen = key
    if chosen is None:
        raise LessonrunError(
            f"When this was last graded, {name} and a teammate did not both have work on the class "
            "server. So there is nothing to choose."
        )
    return chosen


def rule_on_lateness(
    grades: ClassGrades, learners: Sequence[str], days: int | None, who: str
) -> dict[str, int]:
    """Set how late these learners are, or all who are in doubt. None accepts the file's time."""
    named = [grades.of(learner_named(grades, name)) for name in learners]
    sheets = list(filter(None, named)) or [one for one in grades if one.may_be_late]
    ruled = {}
    with sole_writer(grades.book.folder):
        with grades.book.transaction():
            for sheet in sheets:
                figure = sheet.lateness.suspected if days is None else days
                if figure is not None and sheet.receipt.file:
                    work, due = (
                        sheet.receipt.work,
                        sheet.receipt.learner.deadline(grades.policy.due),
                    )
                    ruling = LateRuling(days=figure, work=work, due=due, who=who, at=timestamp())
                    grades.book.add_ruling(sheet.key, ruling)
                    ruled[sheet.key] = figure
        write_grades(grades)
    if ruled and grades.policy.assignment:
        note_a_ruling(grades.book.folder)
    return ruled


def _tops_named(grades: ClassGrades, name: str) -> set[str]:
    """Find the uploads that have a name: a file's, a folder's, or that of their row."""
    labels: dict[str, str] = grades.book.setting("labels") or {}
    if grades.book.setting("contents") is None:
        raise LessonrunError(
            f"{grades.book.folder}: run `lessonrun grade` with this version first."
        )
    row = grades.book.receipt(name)
    named = {top for top, label in labels.items() if name.rstrip("/") in (top, label)}
    if row and row.file and not row.learner.on_roster:
        if row.timed_by == "server" and top_of(row) not in labels:
            raise LessonrunError(
                f"{name}'s work is on the class server, and is no file. To make it someone's, give "
                f"their row of the roster {name} as its `former id`."
            )
        settled = {top for top, one in grades.book.confirmations().items() if one.learner}
        return {top_of(row), *(named - settled)}
    return named


def _is_only_theirs(top: str, label: str, key: str, roster: Matcher) -> bool:
    """Whether the next file of this name would be theirs too, as `homework` need not be."""
    found = roster.match(label)
    is_the_one_candidate = {*found.sure, *found.candidates} == {key}
    return bool(
        is_the_one_candidate or roster.as_other_name(label, key) or lms_names.read([top], roster)
    )


def _drop(grades: ClassGrades, top: str) -> None:
    """Forget stored work whose file has gone, so that a new file with its name is graded."""
    for key in grades.learners():
        if (receipt := grades.book.receipt(key)) and top_of(receipt) == top:
            withdraw_marks(grades.book, key, f"{receipt.file} was left aside.")
            grades.book.remove(key)
