"""What the kinds that are answered in a code cell have in common."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pydantic import ValidationInfo, model_validator

from lessonrun.questions.computed import Resolver
from lessonrun.questions.solutions import is_untouched, strip_solutions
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

    def is_blank(self, value: Any) -> bool:
        is_starter = (
            self.cell and isinstance(value, str) and is_untouched(value, self.starter or "")
        )
        return bool(is_starter) or super().is_blank(value)


def cell_of(spec: Spec) -> str | None:
    """The checkpoint that holds the answer, also for a deferred question in a learner's copy."""
    cell: str | None = spec.cell if isinstance(spec, CellAnswer) else spec.view().get("cell")
    return cell
