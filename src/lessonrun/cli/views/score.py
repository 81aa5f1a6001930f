"""Print the results of `score` in the terminal."""

from collections import Counter

from lessonrun.cli.terminal import count, say, wrap
from lessonrun.records.result import JUDGED
from lessonrun.scoring.score import Scored

_STATUS_STYLES = {"correct": "green", "wrong": "red", "broken": "bold red", "unanswered": "dim"}
_TONES = {"success": ("+", "green"), "warning": ("!", "yellow"), "error": ("x", "red")}


def show_scored(scored: Scored) -> None:
    times = Counter(result.checkpoint_id for result in scored.results)
    for result in scored.results:
        is_one_of_several = times[result.checkpoint_id] > 1 and result.status in JUDGED
        points = "?" if result.points is None else f"{round(result.points, 2):g}"
        say(
            (f"{result.status:<10}", _STATUS_STYLES.get(result.status, "yellow")),
            " ",
            (result.checkpoint_id or "(no question)", "bold"),
            f"  {points}/{result.max_points:g}",
            (f"  attempt {result.attempt}" if is_one_of_several else "", "dim"),
            ("  needs review" if result.needs_review else "", "yellow"),
        )
        for remark in result.ai_feedback:
            say("  ", _TONES[remark.type], " ", wrap(f"{remark.title}: {remark.text}", indent=4))
    doubts = [f"{name}: {doubt}" for name, grade in scored.grades.items() for doubt in grade.doubts]
    for note in (*scored.notes, *doubts):
        say(("note: ", "bold yellow"), wrap(note, indent=6))
    say("\n" if scored.results else "", (_describe_total(scored), "bold"))


def _describe_total(scored: Scored) -> str:
    """Sum up, in a line, the points of the attempts that count, as `grade` would give them."""
    results = {name: grade.result for name, grade in scored.grades.items()}
    broken = [name for name, result in results.items() if result.status == "broken"]
    earned = sum(result.points or 0 for result in results.values())
    lost = sum(scored.lesson.questions[name].spec.points_possible for name in broken)
    possible = round(scored.lesson.max_points - lost, 4)
    passed = sum(result.passed for result in results.values())
    return (
        f"{round(earned, 2):g} of {possible:g} points; "
        f"{passed} of {count(len(results), 'question')} passed."
        + (f" Left out, as it could not be scored: {', '.join(broken)}." if broken else "")
    )
