"""Plan what must be executed to judge a submission.

One plan usually serves every question: the notebook from the top. Another is made for each earlier
attempt that may count, and for each other way in which the notebook could fairly be read.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from lessonrun.lesson.names import names_in, statements
from lessonrun.questions.judging import Question
from lessonrun.questions.solutions import bare_code
from lessonrun.runner.plan import Plan
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.answers import Answers, code_of, is_same_code
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.steps import submission_steps
from lessonrun.submission.attempts import Attempt, contenders
from lessonrun.submission.cells.align import PlacedCell


class Reading(NamedTuple):
    """One way to run a submission."""

    way: Literal["from the top", "without other tries", "with read-only edits"]
    cell: str | None = None
    code: str | None = None
    """An earlier attempt, which runs in the place of that answer cell."""


FROM_THE_TOP = Reading("from the top")
WITHOUT_OTHER_TRIES = Reading("without other tries")
WITH_EDITS = Reading("with read-only edits")

_Layout = dict[int, list[PlacedCell]]


def plan_submission(
    key: AnswerKey, answers: Answers, options: ScoringOptions
) -> dict[Reading, Plan]:
    return _Planner(key, answers, options).plans()


def reading_of(answers: Answers, question: Question, attempt: Attempt) -> Reading | None:
    """The reading that shows how an attempt does. None if it needs nothing executed."""
    spec = question.spec
    if question.fault or not spec.case_suite or (code := code_of(spec, attempt)) is None:
        return None
    newest = answers.newest_code.get(str(spec.answer_cell))
    if newest and (attempt.in_notebook or code in newest.answer.values()):
        return FROM_THE_TOP
    return Reading("from the top", spec.answer_cell, code)


class _Planner:
    def __init__(self, key: AnswerKey, answers: Answers, options: ScoringOptions) -> None:
        self._key, self._answers, self._options = key, answers, options
        self._questions = key.lesson.questions
        self._cells = {one.name: one for one in key.outline if one.role == "answer"}
        self._layout: _Layout = dict(answers.alignment.code)
        self._filled = set(answers.alignment.filled)

    def plans(self) -> dict[Reading, Plan]:
        asked: dict[Reading, set[str]] = {}
        for name, question in self._questions.items():
            for attempt in self._to_judge(question):
                if reading := reading_of(self._answers, question, attempt):
                    asked.setdefault(reading, set()).add(name)
        if self._options.all_answer_cells:
            asked.setdefault(FROM_THE_TOP, set())
        if not asked:
            return {}
        self._fill_from_the_journal()
        plans = {}
        for reading, names in asked.items():
            instead = {reading.cell: reading.code} if reading.cell and reading.code else {}
            plans[reading] = self._plan(self._layout, names, instead)
        if top := plans.get(FROM_THE_TOP):
            others = {
                WITHOUT_OTHER_TRIES: self._without_other_tries(asked[FROM_THE_TOP]),
                WITH_EDITS: self._with_edits(asked[FROM_THE_TOP]),
            }
            plans |= {reading: plan for reading, plan in others.items() if plan and plan != top}
        return plans

    def _to_judge(self, question: Question) -> Sequence[Attempt]:
        if not question.spec.case_suite:
            return ()
        candidates = self._answers.candidates[question.id].attempts
        found = contenders(candidates, question.spec, self._key.lesson.settings.counts)
        if self._options.every_attempt:
            replaced = {one.position for one in candidates if one.in_notebook}
            made = self._answers.history.questions[question.id].attempts
            return found + [one for one in made if one.position not in replaced]
        # With no journal to say so, only judging shows whether an attempt unlocked a question.
        is_gate = any(question.id in one.spec.requires for one in self._questions.values())
        return found + [one for one in candidates if is_gate and one.told is None]

    def _fill_from_the_journal(self) -> None:
        """Put the newest attempt in each answer cell that is missing, or is back as it came."""
        for question in self._questions.values():
            cell = str(question.spec.answer_cell)
            newest = self._answers.newest_code.get(cell)
            if newest and not newest.in_notebook and (code := code_of(question.spec, newest)):
                self._layout = self._replaced(self._layout, {cell: code})
                self._filled.add(self._cells[cell].position)

    def _replaced(self, layout: _Layout, instead: Mapping[str, str]) -> _Layout:
        """The layout with other code for some answer cells. Their helpers run first."""
        changed = dict(layout)
        for cell, code in instead.items():
            position = self._cells[cell].position
            helpers = [one for one in layout.get(position, ()) if one.is_helper]
            changed[position] = [*helpers, PlacedCell(code, is_helper=False)]
        return changed

    def _plan(
        self,
        layout: _Layout,
        asked: Collection[str],
        instead: Mapping[str, str] | None = None,
        also_filled: Collection[int] = (),
    ) -> Plan:
        instead = instead or {}
        filled = {*self._filled, *also_filled, *(self._cells[cell].position for cell in instead)}
        outline = self._key.outline
        if self._options.lend_solutions:
            outline = [replace(one, source=one.solved) for one in outline]
        recorded = [str(name) for name in self._cells] if self._options.all_answer_cells else ()
        layout = self._replaced(layout, instead)
        return Plan(submission_steps(self._key.lesson, outline, layout, filled, asked, recorded))

    def _with_edits(self, asked: Collection[str]) -> Plan | None:
        edits = self._answers.alignment.edits
        layout = self._layout | {
            position: [PlacedCell(source, is_helper=False), *self._layout.get(position, ())]
            for position, source in edits.items()
        }
        return self._plan(layout, asked, also_filled=edits) if edits else None

    def _without_other_tries(self, asked: Collection[str]) -> Plan | None:
        """The notebook with one try at each answer, and without cells that repeat others."""
        layout = {position: list(cells) for position, cells in self._layout.items()}
        for question in (self._questions[name] for name in sorted(asked)):
            given = self._cells[question.spec.answer_cell]
            if (chosen := self._chosen_try(question, layout.get(given.position, []))) is None:
                continue
            own = layout[given.position]
            names = names_in(own[chosen].source).defined
            below = [_without(one, names & given.names) for one in own[chosen + 1 :]]
            twin = bare_code(own[chosen].source)
            own[chosen + 1 :] = [one for one in below if bare_code(one.source) not in ("", twin)]
            for position in (position for position in layout if position > given.position):
                layout[position] = [
                    _without(one, names & given.own_names) if one.is_helper else one
                    for one in layout[position]
                ]
        lessons = {one.bare for one in self._key.outline if one.role in ("read-only", "editable")}
        for cells in layout.values():
            cells[:] = [c for c in cells if not (c.is_helper and bare_code(c.source) in lessons)]
        return None if layout == self._layout else self._plan(layout, asked)

    def _chosen_try(self, question: Question, cells: Sequence[PlacedCell]) -> int | None:
        """Which of an answer's cells the learner last submitted, or else which comes first."""
        spec, given = question.spec, self._cells[question.spec.answer_cell]
        tries = [
            at
            for at, c in enumerate(cells)
            if not c.is_helper and bare_code(c.source) != given.bare
        ]
        last = self._answers.history.questions[question.id].attempts[-1:]
        checked = (
            at
            for at in tries
            for one in last
            if is_same_code(spec, code_of(spec, one), cells[at].source)
        )
        return next(checked, tries[0] if tries else None)


def _without(cell: PlacedCell, names: frozenset[str]) -> PlacedCell:
    """The cell without its statements that define any of these names."""
    if not names_in(cell.source).defined & names:
        return cell
    return PlacedCell("\n".join(_others(cell.source, names)), cell.is_helper)


def _others(source: str, names: frozenset[str]) -> Iterator[str]:
    return (one for one in statements(source) if not names_in(one).defined & names)
