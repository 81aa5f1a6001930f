"""Work out the points that follow when a marker overrules the scorer on some criteria."""

from collections.abc import Mapping
from dataclasses import replace

from lessonrun.grading.gradebook.totals import LearnerGrades
from lessonrun.questions.judging import judge_answer
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.marks import Evidence
from lessonrun.questions.spec import Spec
from lessonrun.records.result import JUDGED


def points_if(sheet: LearnerGrades, name: str, met: Mapping[str, bool]) -> float | None:
    """Return an answer's points if these criteria are met or not, by the question's own rules.

    It is judged with the scorer's verdicts and with the marker's, and its points move by the
    difference. So parts that depend on the learner's variant keep what they earned.
    """
    line = sheet.lines[name]
    if line.grade is None or line.grade.result.points is None:
        return None
    spec, result = line.question.spec, line.grade.result
    graded = {other: one.grade.result for other, one in sheet.lines.items() if one.grade}
    evidence = Evidence(
        ran=frozenset(spec.mentions()) - graded.keys(),
        passed=frozenset(spec.requires) | {other for other in graded if graded[other].passed},
        results={other: one for other, one in graded.items() if one.status in JUDGED},
    )
    found = {one.id: one.met for one in result.criteria}
    before, after = (
        judge_answer(line.question, line.grade.answer, replace(evidence, decided=decided)).points
        for decided in (found, found | dict(met))
    )
    if before is None or after is None:
        return None
    return round(min(spec.points, max(0, (result.points or 0) + after - before)), 4)


def described(spec: Spec, criterion: str) -> dict[str, object]:
    """Say where a criterion is in a form, what it looks for, and whether that is a pitfall."""
    *path, name = criterion.split(".")
    for names, part in prose_parts(spec).items():
        is_its_part = list(names) == [one for one in path if one in names or not one.isdecimal()]
        if is_its_part and (claim := part.children().get(name)):
            rows = [f"Row {one}" for one in path if one not in names]
            place = ", ".join([*rows, *([part.title or part.prompt or names[-1]] if names else ())])
            is_pitfall = getattr(claim, "absent", False)
            return {
                "place": place,
                "point": claim.description or claim.point,
                "isPitfall": is_pitfall,
            }
    return {"place": "", "point": "", "isPitfall": False}
