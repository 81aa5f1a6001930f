"""The `match` kind."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lessonrun.questions.marks import Evidence, Mark, is_blank, join, note, status_of
from lessonrun.questions.options import (
    has_no_entries,
    pick_label,
    require_among,
    require_distinct,
    rows_by_label,
)
from lessonrun.questions.spec import Spec
from lessonrun.settings import Settings, Text, Texts, shorthand


class Column(Settings):
    options: Texts = Field(min_length=2)
    title: Text | None = None


class MatchRow(Settings):
    text: Text
    answer: dict[Text, Texts]
    """For each column, the right option, or a list of those that are accepted."""
    feedback: Text | None = None
    """Shown while the row is wrong."""


class Match(Spec):
    """A table: for each row, an option in each column."""

    default_field: ClassVar[str] = "map"

    kind: Literal["match"]
    label: Text = "item"
    """The key that holds a row's text in the answer."""
    columns: dict[Text, Annotated[Column, shorthand("options", Texts | Column)]] = Field(
        min_length=1
    )
    rows: tuple[MatchRow, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        require_distinct((row.text for row in self.rows), "rows")
        require_distinct([self.label, "correct", *self.columns], "the keys of a row")
        for row in self.rows:
            require_among(row.answer, list(self.columns), "columns")
            for name, column in self.columns.items():
                if not row.answer.get(name):
                    raise ValueError(f"the row {row.text!r} has no answer for {name!r}.")
                require_among(row.answer[name], column.options, f"options of {name!r}")
        return self

    def view(self) -> dict[str, Any]:
        columns = [
            {"name": name, "title": column.title or name, "options": list(column.options)}
            for name, column in self.columns.items()
        ]
        rows = [row.text for row in self.rows]
        return super().view() | {"label": self.label, "columns": columns, "rows": rows}

    def key_answer(self) -> Any:
        return [
            {self.label: row.text} | {name: right[0] for name, right in row.answer.items()}
            for row in self.rows
        ]

    def outputs(self) -> set[str]:
        return super().outputs() | {"correct"}

    def is_blank(self, value: Any) -> bool:
        return has_no_entries(value, self.columns)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        given = rows_by_label(value, self.label, [row.text for row in self.rows])
        missed = {row.text: self._missed(row, given.get(row.text, {})) for row in self.rows}
        credit = 1 - sum(map(len, missed.values())) / (len(self.rows) * len(self.columns))
        remarks = [
            note("warning", row.text, f"Look again at {join(missed[row.text])}.", row.feedback)
            for row in self.rows
            if missed[row.text]
        ]
        praise = note("success", "Correct", self.explanation or "Every row is right.")
        annotated = [{**row, "correct": not missed[text]} for text, row in given.items()]
        status = status_of(not remarks, credit)
        return Mark(status, credit, tuple(remarks or [praise]), annotated, annotated)

    def _missed(self, row: MatchRow, given: Mapping[str, Any]) -> list[str]:
        """The titles of the columns that are blank or wrong."""
        return [
            f"“{column.title or name}”"
            for name, column in self.columns.items()
            if is_blank(given.get(name))
            or pick_label(given[name], column.options, f"options for {name}")
            not in row.answer[name]
        ]
