"""Turn the lesson's solution, or a learner's cells, into steps to execute."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from lessonrun.lesson.ids import HAND_IN, SET_UP
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.observation import with_program
from lessonrun.runner.plan import CaseStep, CellStep, Step
from lessonrun.scoring.order import Ordered, in_working_order
from lessonrun.submission.cells.align import Layout
from lessonrun.submission.cells.outline import TOP, GivenCell

_PLOT_WINDOW = re.compile(r"(?m)^([ \t]*)%matplotlib\b.*")
_ANY_NAME = re.compile(
    r"(?m)import \*|\b(?:globals|locals|vars|dir|eval|exec)\(|__main__|^\s*%(?!matplotlib)"
)
_KEEPS_A_MOMENT = re.compile(
    r"(?m)(?:^|;) *(\w+) *=[^;\n]*"
    r"\b(?:(?:time|perf_counter|process_time|monotonic)(?:_ns)?"
    r"|default_timer|(?:utc)?now|uuid[14])\(\)"
)
_CLOSING_EXIT = re.compile(r"\n(?:exit|quit)\(\d*\)\s*\Z")


def solution_steps(
    lesson: Lesson, recorded: Collection[str] = (), *, visible_only: bool = False
) -> tuple[Step, ...]:
    steps: list[Step] = []
    for cell in lesson.cells:
        if cell.is_question:
            steps += _cases(lesson, cell.name, steps, visible_only=visible_only)
        elif "skip-execution" not in cell.tags and cell.source.strip() not in ("", SET_UP, HAND_IN):
            typed = lesson.input_for(cell.name)
            steps.append(CellStep(cell.source, cell.name, False, cell.name in recorded, typed))
    if variant := lesson.variant:  # If no code uses its values, one run serves every learner.
        others = [step for step in steps if step.source != variant.source]
        words = re.findall(r"\w+", " ".join(step.source for step in others))
        steps = others if variant.values.keys().isdisjoint(words) else steps
    return _with_opening(lesson, _without_unobserved_steps(steps))


def submission_steps(
    lesson: Lesson,
    outline: Sequence[GivenCell],
    layout: Layout,
    filled: Collection[int],
    asked: Collection[str],
    recorded: Collection[str] = (),
    shown: Collection[str] = (),
) -> tuple[Step, ...]:
    """The cells in the lesson's order, with the cases of the `asked` questions.

    The lesson's own cell runs at each position that is not `filled`. The steps end with the last
    case, or with the last answer cell that is `recorded` or `shown`.
    """
    steps = [Ordered(_learners(one.source), "helper") for one in layout.get(TOP, ())]
    for given in outline:
        theirs = layout.get(given.position, ())
        name = given.name if given.role == "answer" else None
        typed = lesson.input_for(name)
        if given.role == "question":
            cases = _cases(lesson, str(given.name), [o.step for o in steps if o.role != "helper"])
            steps += [
                Ordered(s, "answer") for s in cases if s.question in asked or s.leaves_a_trace
            ]
        elif "skip-execution" in given.tags and given.role != "answer":
            theirs = [one for one in theirs if one.is_helper]
        elif given.role != "text" and given.position not in filled:
            steps.append(Ordered(CellStep(given.source, name, input=typed), "given"))
        for one in theirs:
            if one.is_helper:
                steps.append(Ordered(_learners(one.source, name), "helper"))
            elif name:
                step = replace(_learners(one.source, name, name in recorded), input=typed)
                steps.append(Ordered(step, "answer"))
            elif one.source == given.source:
                steps.append(Ordered(CellStep(one.source), "given"))
            else:
                steps.append(Ordered(_learners(one.source), "given"))
    return _with_opening(lesson, _without_unobserved_steps(in_working_order(steps), shown))


def _with_opening(lesson: Lesson, steps: Sequence[Step]) -> tuple[Step, ...]:
    """Mark the first cells as shared, for as long as they are those that every learner is given.

    A variant's values are set just before the first cell that may use them, so that more is shared.
    """
    answers = {question.spec.answer_cell for question in lesson.questions.values()} - {None}
    opening: list[CellStep] = []
    for step in steps:
        if (
            not isinstance(step, CellStep)
            or step.is_learners
            or step.recorded
            or step.name in answers
        ):
            break
        if step.input is not None or strip_solutions(step.source).removed:
            break
        opening.append(step)
    del opening[_first_with_a_moment(opening, steps[len(opening) :]) :]
    rest, variant = steps[len(opening) :], lesson.variant
    drawn = next((one for one in opening if variant and one.source == variant.source), None)
    if not (variant and drawn):
        return *(replace(one, shared_by="class") for one in opening), *rest
    at = opening.index(drawn)
    others = opening[:at] + opening[at + 1 :]
    while at < len(others) and not _may_use(others[at].source, variant.values):
        at += 1
    # Its first line names the learner's draw, though others may have the same values.
    values = replace(drawn, source=drawn.source.partition("\n")[2])
    own = [replace(one, shared_by="variant") for one in (values, *others[at:])]
    common = (replace(one, shared_by="class") for one in others[:at])
    return *common, *(own if others[at:] else [values]), *rest


def _first_with_a_moment(opening: Sequence[CellStep], later: Sequence[Step]) -> int:
    """Return the place of the first cell that keeps the time, or a new id, for later code."""
    moments = [set(_KEEPS_A_MOMENT.findall(one.source)) for one in opening]
    if not any(moments):
        return len(opening)
    used = {name for one in later for name in names_in(one.source).read}
    functions = (own for one in (*opening, *later) for own in names_in(one.source).read_by.values())
    used = used.union(*functions)
    return next((at for at, names in enumerate(moments) if names & used), len(opening))


def _may_use(source: str, names: Collection[str]) -> bool:
    return bool(_ANY_NAME.search(source) or set(re.findall(r"\w+", source)) & set(names))


def _learners(source: str, name: str | None = None, recorded: bool = False) -> CellStep:
    # There is no screen for another backend, and asking for one can leave plots broken.
    source = _PLOT_WINDOW.sub(r"\1pass", _CLOSING_EXIT.sub("", source))
    return CellStep(source, name, is_learners=True, recorded=recorded)


def _cases(
    lesson: Lesson, name: str, above: Sequence[Step], *, visible_only: bool = False
) -> list[CaseStep]:
    question = lesson.questions[name]
    suite = None if question.fault else question.spec.case_suite
    requests = (suite.visible() if visible_only else suite).requests if suite else ()
    cells = (one for one in above if isinstance(one, CellStep))
    program = "\n".join(one.source for one in cells if one.name == question.spec.answer_cell)
    return [CaseStep(name, with_program(requests, program))] if requests else []


def _without_unobserved_steps(
    steps: Sequence[Step], shown: Collection[str] = ()
) -> tuple[Step, ...]:
    observed = (
        at
        for at, step in enumerate(steps)
        if isinstance(step, CaseStep) or step.recorded or (step.is_learners and step.name in shown)
    )
    return tuple(steps[: max(observed, default=-1) + 1])
