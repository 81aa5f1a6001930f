"""What the kinds that are answered in a code cell have in common."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pydantic import ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from lessonrun.questions.computed import Resolver
from lessonrun.questions.solutions import bare_code, is_untouched, strip_solutions, written_lines
from lessonrun.questions.spec import Spec
from lessonrun.settings import Text


class CellAnswer(Spec):
    default_field: ClassVar[str] = "code"
    can_be_part: ClassVar[bool] = False

    cell: Text | None
    starter: str | None = None
    """The cell as the learner gets it. It is taken from the cell."""
    uses_files: SkipJsonSchema[bool] = False
    """The lesson has `submit` files, in which the answer may be."""
    has_solution: SkipJsonSchema[bool] = True
    """Whether the cell has a solution of its own."""

    @model_validator(mode="before")
    @classmethod
    def _take_starter(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Mapping) and isinstance(info.context, Resolver):
            is_needed = "cell" not in data and cls.model_fields["cell"].is_required()
            if is_needed and info.context.has_files:
                raise ValueError(
                    "the key 'cell' is missing. If the answer is in a `submit` file, name the "
                    "checkpoint that imports it."
                )
            source = info.context.cells.get(str(data.get("cell")))
            stripped = strip_solutions(source or "")
            if source is not None and info.context.has_files:
                data = {"uses_files": True, "has_solution": bool(stripped.removed), **data}
            if stripped.removed or data.get("uses_files"):
                return {"starter": stripped.source, **data}
        return data

    def mentions(self) -> Iterator[str]:
        yield from super().mentions()
        yield from filter(None, [self.cell])

    @property
    def answer_cell(self) -> str | None:
        return self.cell

    @property
    def runs_untouched(self) -> bool:
        return self.uses_files and not self.has_solution

    @property
    def tests_other_cells(self) -> bool:
        """Whether its own cell's starter code may rightly pass."""
        return False

    def is_blank(self, value: Any) -> bool:
        if self.cell and isinstance(value, str) and self.is_starter(value):
            return not self.runs_untouched
        return super().is_blank(value)

    def is_starter(self, source: str) -> bool:
        return is_untouched(source, self.starter or "", comments_count=self.marked_by_hand)


def essentials(spec: Spec, source: str) -> str:
    """What matters in an answer cell: its code, and its comments unless cases judge it."""
    return bare_code(source) if spec.ignores_comments else "\n".join(written_lines(source))
