"""Score labelled answers to the bundled lessons, as they ship.

python benchmarks/prose/report_lessons.py [lessons|held-out-lessons] [--errors]
"""

import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from corpus import ANSWERS

from lessonrun.lesson.load import load_lesson
from lessonrun.questions.judging import judge_answer
from lessonrun.questions.marks import Evidence

LESSONS = Path(__file__).parents[2] / "lessons"


@cache
def after_the_samples(name: str) -> tuple[dict, Evidence]:
    """Return a lesson's questions, and the evidence of a learner who gave their right samples."""
    lesson = load_lesson(LESSONS / f"{name}.ipynb")
    names, results = frozenset(cell.name for cell in lesson.cells), {}
    evidence = Evidence(ran=names, passed=names, results=results)
    for one in lesson.questions.values():
        if one.spec.samples.right and not one.spec.answer_cell:
            answer = one.spec.answer_from(one.spec.samples.right[0])
            results[one.id] = judge_answer(one, answer, evidence)
    return lesson.questions, evidence


def main(name: str, *, show_errors: bool) -> None:
    counts = Counter()
    for row in map(json.loads, (ANSWERS / f"{name}.jsonl").read_text("utf-8").splitlines()):
        questions, evidence = after_the_samples(row["lesson"])
        answer = dict(row["answer"])
        result = judge_answer(questions[answer.pop("checkpointId")], answer, evidence)
        side, is_error = "right" if row["right"] else "wrong", result.passed != row["right"]
        counts[side] += 1
        counts[f"{side}, passed"] += result.passed
        counts[f"{side}, told that it is wrong"] += not (result.passed or result.could_not_tell)
        counts["errors"] += is_error
        counts["errors, flagged"] += is_error and result.needs_review
        counts["flagged"] += result.needs_review
        if is_error and show_errors:
            odd = [f"{c.id}: {c.verdict}" for c in result.criteria if c.verdict != "met"]
            flag = "flagged" if result.needs_review else "UNFLAGGED"
            print(f"{result.checkpoint_id}, {side} ({row['why']}), {flag}: {odd}\n  {answer}")
    for label, count in sorted(counts.items()):
        print(f"{label:32} {count:4}")


if __name__ == "__main__":
    names = [one for one in sys.argv[1:] if one != "--errors"]
    main(names[0] if names else "held-out-lessons", show_errors="--errors" in sys.argv)
