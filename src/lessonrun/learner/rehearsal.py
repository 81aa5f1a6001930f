"""Grade a hand-in's code as the instructor will, so that the learner hears of trouble in time."""

import time
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

from lessonrun import limits
from lessonrun.errors import LessonrunError, brief
from lessonrun.files import files_named_in
from lessonrun.lesson.files import text_of
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import imported_modules, names_in
from lessonrun.lesson.notebook import Notebook
from lessonrun.lesson.original import original_lesson
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import Broken, join
from lessonrun.questions.solutions import bare_code
from lessonrun.questions.suite import CELL_ABOVE_FAILED
from lessonrun.records.grade import Grade
from lessonrun.records.result import JUDGED
from lessonrun.runner.plan import Observations, Plan
from lessonrun.runner.workers import LocalWorkers
from lessonrun.runner.workspace import Workspace
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.score import Scored, score_submission
from lessonrun.submission.attempts import Attempt
from lessonrun.submission.progress import Progress
from lessonrun.submission.read import from_notebook

_MOST_SHOWN = 300


def rehearse(
    notebook: Notebook, path: Path, progress: Progress, changed: Container[str]
) -> list[str]:
    """What to warn the learner of. It runs in new kernels, in a temporary copy of the files.

    `changed` are the questions whose code is not what was last submitted.
    """
    try:
        lesson = original_lesson(notebook, path)
        scored = _score(lesson, notebook, progress)
    except (LessonrunError, Broken, OSError) as error:
        return [f"Your code could not be tried from the top: {error}"]
    except KeyboardInterrupt:
        return ["Your code was not tried from the top, as that was interrupted."]
    return [*_warnings(lesson, scored, progress, changed), *_on_own_files(notebook, lesson)]


def _score(lesson: Lesson, notebook: Notebook, progress: Progress) -> Scored:
    workspace = replace(Workspace.of(lesson, sandbox=False, cold=True), second_tries=False)
    deadline = time.monotonic() + limits.rehearsal_seconds()

    def execute(plan: Plan) -> Observations:
        most = workspace.most._replace(seconds=max(0, deadline - time.monotonic()))
        return LocalWorkers(replace(workspace, most=most)).execute(plan)

    submission = from_notebook(notebook, lesson.path)
    in_cells = {name for name, one in lesson.questions.items() if one.spec.answer_cell}
    actions = tuple(one for one in submission.actions or () if one.question in in_cells)
    evidence = replace(progress.evidence(), ran=frozenset(cell.name for cell in lesson.checkpoints))
    options = ScoringOptions(all_answer_cells=True, evidence=evidence)
    submission = submission.model_copy(update={"actions": actions})
    return score_submission(AnswerKey(lesson, execute), submission, execute, options)


def _warnings(
    lesson: Lesson, scored: Scored, progress: Progress, changed: Container[str]
) -> Iterator[str]:
    untried = []
    for name, question in lesson.questions.items():
        if not (question.spec.answer_cell and scored.grades[name].answer):
            continue
        checked = None if name in changed else progress.last_checked(name)
        if _ran_out_of_time(question, scored):
            untried.append(f"“{question.title}”")
        elif warning := (
            _on_question(question, scored, checked)
            if question.spec.case_suite
            else _on_cell(str(question.spec.answer_cell), lesson, scored)
        ):
            yield f"“{question.title}” {warning}"
    if untried:
        yield (
            f"Running from the top took more than {limits.rehearsal_seconds():g} s, so this was "
            f"not tried: {', '.join(untried)}. {_slow_cell(scored)}"
        )
    yield from (note for note in scored.notes if "read-only" in note)


def _on_own_files(notebook: Notebook, lesson: Lesson) -> Iterator[str]:
    """Files on the learner's machine that their code uses, and that grading will not have."""
    code = "\n".join(one["source"] for one in notebook["cells"] if one["cell_type"] == "code")
    code += "".join(f"\n{text_of(file)}" for file in lesson.submitted().values())
    modules = (lesson.path.resolve().with_name(f"{name}.py") for name in imported_modules(code))
    for file in (file for file in modules if file.is_file() and file not in lesson.layout()):
        if f"%%writefile {file.name}" not in code:
            yield f"{file.name} is left out of the hand-in. Copy what you need into your work."
    for name in files_named_in(code, lesson.path.parent):
        if Path(name).is_absolute() and Path(name).is_file() and name not in lesson.code:
            yield f"{name} is a path on this computer, which grading will not find."


def _slow_cell(scored: Scored) -> str:
    cells = scored.from_the_top.cells() if scored.from_the_top else ()
    slow = next((step.source for step, outcome in cells if not outcome.finished), None)
    if slow and (lines := bare_code(slow).splitlines()):
        return f"It had got as far as the cell that begins {brief(lines[0])}."
    return "Look for a cell that is slow, or never ends."


def _on_cell(name: str, lesson: Lesson, scored: Scored) -> str | None:
    """What is plainly wrong with an answer that there are no cases to judge by."""
    cells = list(scored.from_the_top.cells()) if scored.from_the_top else []
    for step, outcome in cells:
        if step.name == name and outcome.error and not outcome.obstacles:
            return (
                f"has a cell that fails when run from the top, with {outcome.error[:_MOST_SHOWN]}"
            )
    starter = next(cell.source for cell in lesson.checkpoints if cell.name == name)
    bound = {one for step, _ in cells for one in names_in(step.source).bound}
    if cells and (lost := sorted(names_in(starter).read_by.keys() - bound)):
        return f"no longer defines {join(lost)}. Check the spelling against the question."
    return None


def _on_question(question: Question, scored: Scored, checked: Attempt | None) -> str | None:
    grade = scored.grades[question.id]
    if grade.result.status == "incomplete" and grade.result.points is None:
        return None  # A person will mark it.
    if grade.result.passed:
        if checked and checked.told in ("partial", "wrong"):
            return "passes from the top, but not when you checked it. Run it and submit again."
        return None
    if grade.result.status == "broken":
        return f"could not be tried from the top. {grade.result.ai_feedback[0].text}"
    if checked and checked.told == "correct" and grade.result.status in JUDGED:
        advice = "Look for a cell that you have changed or deleted, or that runs out of order."
        return f"works in your session but not from the top, because {_cause(grade)}. {advice}"
    if checked and not grade.doubts:
        return None  # The form has told them.
    return f"does not pass when run from the top, because {_cause(grade)}."


def _cause(grade: Grade) -> str:
    """The first fault in the feedback, as the end of a sentence."""
    feedback = grade.result.ai_feedback
    faults = [remark for remark in feedback if remark.type == "error"] or feedback[-1:]
    fault = min(faults, key=lambda one: one.title == CELL_ABOVE_FAILED)  # It may be unrelated.
    return shorten(f"{_clause(fault.title)}: {fault.text}", _MOST_SHOWN, placeholder="…").rstrip(
        "."
    )


def _ran_out_of_time(question: Question, scored: Scored) -> bool:
    if (top := scored.from_the_top) is None:
        return False
    own = (one for step, one in top.cells() if step.name == question.spec.answer_cell)
    is_cut_short = any(case.outcome == "not-run" for case in top.cases.get(question.id, ()))
    return is_cut_short or any(one.status == "not-run" for one in own)


def _clause(title: str) -> str:
    """A remark's title, which says that a cell failed or else is a case's code, as a clause."""
    if title.endswith(" failed"):
        return title[0].lower() + title[1:]
    return f"the case {title.splitlines()[0]} fails"
