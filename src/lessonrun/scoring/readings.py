"""The other ways in which a notebook could fairly be read, where it answers more than once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lessonrun.lesson.names import changed_by, names_in, star_imports, statements
from lessonrun.questions.solutions import bare_code
from lessonrun.scoring.answers import Answers
from lessonrun.submission.candidates import code_of, is_same_code
from lessonrun.submission.cells.align import Layout, PlacedCell
from lessonrun.submission.cells.outline import GivenCell


class Reading(NamedTuple):
    """One way to run a submission."""

    way: Literal[
        "from the top",
        "without other tries",
        "with later tries",
        "without imported answers",
        "with read-only edits",
    ]
    cell: str | None = None
    code: str | None = None
    """An earlier attempt, which runs in the place of that answer cell."""


FROM_THE_TOP = Reading("from the top")
WITHOUT_OTHER_TRIES = Reading("without other tries")
WITH_LATER_TRIES = Reading("with later tries")
WITHOUT_IMPORTS = Reading("without imported answers")
WITH_EDITS = Reading("with read-only edits")


@dataclass(frozen=True)
class _Asked:
    """A question, and the cell that answers it."""

    question: GivenCell
    cell: GivenCell


class Rearrangements:
    def __init__(
        self, outline: Sequence[GivenCell], answers: Answers, questions: Iterable[str]
    ) -> None:
        self._outline, self._answers = outline, answers
        self._specs = {name: answers.lesson.questions[name].spec for name in questions}
        named = {one.name: one for one in outline}
        self._asked = [
            _Asked(one, named[self._specs[one.name].answer_cell])
            for one in outline
            if one.name and one.name in self._specs
        ]

    def of(self, layout: Layout) -> dict[Reading, Layout]:
        """The layout under each reading that changes it."""
        ways = {
            WITHOUT_OTHER_TRIES: self._drop_other_tries,
            WITH_LATER_TRIES: self._raise_later_try,
            WITHOUT_IMPORTS: self._lower_imports,
        }
        found = {}
        for reading, rearrange in ways.items():
            changed = {position: list(cells) for position, cells in layout.items()}
            for asked in self._asked:
                rearrange(changed, asked)
            if changed != layout:
                found[reading] = changed
        return found

    def _drop_other_tries(self, layout: Layout, asked: _Asked) -> None:
        """Leave one try at the answer, and no helper that repeats or spoils the lesson's cells."""
        given, own = asked.cell, layout.get(asked.cell.position, [])
        if (chosen := self._chosen_try(asked, own)) is not None:
            names = names_in(own[chosen].source).defined
            below = [_without(one, _defining(names & given.names)) for one in own[chosen + 1 :]]
            twin = bare_code(own[chosen].source)
            own[chosen + 1 :] = [one for one in below if bare_code(one.source) not in ("", twin)]
            for position in (position for position in layout if position > given.position):
                layout[position] = _helpers_without(
                    layout[position], _defining(names & given.own_names)
                )
        lessons = [one for one in self._outline if one.role in ("read-only", "editable")]
        repeats, data = {one.bare for one in lessons}, {n for one in lessons for n in one.names}
        for position, cells in layout.items():
            kept = [c for c in cells if not (c.is_helper and bare_code(c.source) in repeats)]
            layout[position] = _helpers_without(kept, lambda code: bool(changed_by(code) & data))

    def _chosen_try(self, asked: _Asked, cells: Sequence[PlacedCell]) -> int | None:
        """Which of an answer's cells the learner last submitted, or else which comes first."""
        name = str(asked.question.name)
        spec = self._specs[name]
        tries = [
            at
            for at, cell in enumerate(cells)
            if not cell.is_helper and bare_code(cell.source) != asked.cell.bare
        ]
        checked = (
            at
            for at in tries
            for one in self._answers.history.questions[name].attempts[-1:]
            if is_same_code(spec, code_of(spec, one), cells[at].source)
        )
        return next(checked, tries[0] if tries else None)

    def _raise_later_try(self, layout: Layout, asked: _Asked) -> None:
        """Run the last try that lies below the question, a correction perhaps, above it."""
        tested = self._tested(asked) & asked.cell.own_names
        for position in sorted((p for p in layout if p >= asked.question.position), reverse=True):
            for one in reversed(layout[position]):
                if one.is_helper and names_in(one.source).defined & tested:
                    layout[position].remove(one)
                    layout.setdefault(asked.cell.position, []).append(PlacedCell(one.source, False))
                    return

    def _lower_imports(self, layout: Layout, asked: _Asked) -> None:
        """Move below the question each import that could stand in for what they were to write."""
        tested, home = self._tested(asked), asked.cell.position

        def supplies(source: str) -> bool:
            return bool(star_imports(source) or names_in(source).imported & tested)

        lowered: list[str] = []
        for position in sorted((p for p in layout if p < asked.question.position), reverse=True):
            for at, one in reversed(list(enumerate(layout[position]))):
                if position == home and not one.is_helper:
                    tested -= names_in(one.source).bound
                elif tested and supplies(one.source):
                    lowered += filter(supplies, statements(one.source))
                    layout[position][at] = _without(one, supplies)
        for source in lowered:
            layout.setdefault(asked.question.position, []).insert(0, PlacedCell(source, True))

    def _tested(self, asked: _Asked) -> frozenset[str]:
        """The names that the answer is to define, and that its cases use."""
        suite = self._specs[str(asked.question.name)].case_suite
        return asked.cell.names & names_in("\n".join(suite.sources if suite else ())).read


def _defining(names: frozenset[str]) -> Callable[[str], bool]:
    return lambda source: bool(names_in(source).defined & names)


def _helpers_without(
    cells: Iterable[PlacedCell], is_unwanted: Callable[[str], bool]
) -> list[PlacedCell]:
    return [_without(one, is_unwanted) if one.is_helper else one for one in cells]


def _without(cell: PlacedCell, is_unwanted: Callable[[str], bool]) -> PlacedCell:
    """The cell without some of its statements."""
    if not is_unwanted(cell.source):
        return cell
    kept = (one for one in statements(cell.source) if not is_unwanted(one))
    return PlacedCell("\n".join(kept), cell.is_helper)
