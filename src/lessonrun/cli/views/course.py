"""What `course` shows: each assignment, what needs attention, and the term's totals."""

import statistics
from shlex import quote

from lessonrun.cli.terminal import count, say, warn
from lessonrun.cli.views.grade import say_note, say_what_waits
from lessonrun.grading.reports.spreadsheets import CHANGES, NOTES
from lessonrun.grading.term.pages import PAGES, STAFF, TOTALS
from lessonrun.grading.term.run import GradedLesson, Term
from lessonrun.grading.term.standing import NOT_DUE

_MOST_LISTED = 10


def show_term(term: Term, seconds: float) -> None:
    for warning in term.warnings:
        warn(warning)
    told = set[str]()
    for lesson in term.lessons:
        for warning in (one for one in lesson.summary.warnings if one not in told):
            warn(f"{lesson.name}: {warning}")
            told.add(warning)
    for lesson in term.lessons:
        _show_lesson(term, lesson)
    percents = [one.total.percent for one in term.standings if one.total.percent is not None]
    provisional = sum(one.is_provisional for one in term.standings)
    behind = sum(any(one.concerns()) for one in term.standings)
    executed = sum(one.summary.executions for one in term.lessons)
    facts = [f"median {statistics.median(percents):.1f}%" if percents else "nothing counts yet"]
    facts += [f"{provisional} provisional"] * bool(provisional) + [
        f"{behind} falling behind"
    ] * bool(behind)
    size = count(len(term.standings), "learner")
    say("\n", (f"{size} ({seconds:.1f} s, {executed} executed): {', '.join(facts)}.", "bold"))
    say(f"Wrote {term.out / TOTALS}, {term.out / STAFF}, and a page for each in {term.out / PAGES}")


def _show_lesson(term: Term, lesson: GradedLesson) -> None:
    summary = lesson.summary
    entries = (
        e for one in term.standings for e in one.entries if e.assignment is lesson.assignment
    )
    statuses = summary.statuses.copy()
    statuses["not due"] = min(statuses["missing"], sum(one.status == NOT_DUE for one in entries))
    statuses["missing"] -= statuses["not due"]
    say(
        (lesson.name, "bold"),
        ": ",
        ", ".join(f"{n} {status}" for status, n in (+statuses).most_common()),
    )
    problems = sorted(summary.problems, key=lambda one: one[1] != "held")
    for learner, status, notes in problems[:_MOST_LISTED]:
        say_note(learner, status, notes)
    if len(problems) > _MOST_LISTED:
        say((f"and {len(problems) - _MOST_LISTED} more, in {term.out / NOTES}", "dim"))
    entries = (
        e for one in term.standings for e in one.entries if e.assignment is lesson.assignment
    )
    if unsure := sum(one.may_have_sent for one in entries):
        say(
            f"Some work is nobody's, so {unsure} who seem to have sent none are provisional: "
            f"lessonrun confirm {quote(str(lesson.folder))}"
        )
    if summary.moves:
        say(f"The marks of {count(len(summary.moves), 'learner')} moved: {lesson.folder / CHANGES}")
    say_what_waits(summary, lesson.folder if "/" in lesson.name else lesson.folder.parent)
