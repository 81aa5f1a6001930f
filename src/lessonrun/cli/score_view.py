"""What `score` shows a person."""

from collections.abc import Sequence

from lessonrun.cli.terminal import count, say, wrap
from lessonrun.lesson.model import Lesson
from lessonrun.records.result import JUDGED, Result

_STATUS_STYLES = {"correct": "green", "wrong": "red", "broken": "bold red", "unanswered": "dim"}
_TONES = {"success": ("+", "green"), "warning": ("!", "yellow"), "error": ("x", "red")}


def show_results(lesson: Lesson, results: Sequence[Result]) -> None:
    for result in results:
        points = "?" if result.points is None else f"{round(result.points, 2):g}"
        say(
            (f"{result.status:<10}", _STATUS_STYLES.get(result.status, "yellow")),
            " ",
            (result.checkpoint_id or "(no question)", "bold"),
            f"  {points}/{result.max_points:g}",
            ("  needs review" if result.needs_review else "", "yellow"),
        )
        for remark in result.ai_feedback:
            say("  ", _TONES[remark.type], " ", wrap(f"{remark.title}: {remark.text}", indent=4))
    say("\n" if results else "", (_total(lesson, results), "bold"))


def _total(lesson: Lesson, results: Sequence[Result]) -> str:
    """Each question counts once, by its last judged answer."""
    last = {result.checkpoint_id: result for result in results if result.status in JUDGED}
    broken = {result.checkpoint_id for result in results if result.status == "broken"} - set(last)
    earned = sum(result.points or 0 for result in last.values())
    possible = sum(q.spec.points for q in lesson.questions.values() if q.id not in broken)
    passed = sum(result.passed for result in last.values())
    return (
        f"{round(earned, 2):g} of {possible:g} points; "
        f"{passed} of {count(len(lesson.questions), 'question')} passed."
        + (
            f" Left out, as it could not be scored: {', '.join(map(str, broken))}."
            if broken
            else ""
        )
    )
