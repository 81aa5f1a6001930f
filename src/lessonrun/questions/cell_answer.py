"""What the kinds that are answered in a code cell have in common."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pydantic import ValidationInfo, model_validator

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

    @model_validator(mode="before")
    @classmethod
    def _take_starter(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Mapping) and isinstance(info.context, Resolver):
            stripped = strip_solutions(info.context.cells.get(str(data.get("cell")), ""))
            if stripped.removed:
                return {"starter": stripped.source, **data}
        return data

    def mentions(self) -> Iterator[str]:
        yield from super().mentions()
        yield from filter(None, [self.cell])

    @property
    def answer_cell(self) -> str | None:
        return self.cell

    def is_blank(self, value: Any) -> bool:
        if self.cell and isinstance(value, str) and self._is_starter(value):
            return True
        return super().is_blank(value)

    def _is_starter(self, source: str) -> bool:
        return is_untouched(source, self.starter or "", comments_count=self.marked_by_hand)


def essentials(spec: Spec, source: str) -> str:
    """What matters in an answer cell: its code, and its comments unless cases judge it."""
    return bare_code(source) if spec.case_suite else "\n".join(written_lines(source))
