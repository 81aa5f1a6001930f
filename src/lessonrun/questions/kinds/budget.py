"""The `budget` kind."""

from decimal import Decimal
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lessonrun.numbers.parse import show
from lessonrun.numbers.units import with_unit
from lessonrun.questions.computed import KeyNumber
from lessonrun.questions.marks import Evidence, Mark, note, status_of
from lessonrun.questions.options import as_list, pick, require_distinct
from lessonrun.questions.spec import Spec
from lessonrun.records.result import Feedback
from lessonrun.settings import Settings, Text


class BudgetItem(Settings):
    id: Text
    name: Text
    cost: KeyNumber = Field(gt=0)
    description: Text | None = None
    suitable: bool = True
    """Whether it serves the brief."""
    feedback: Text | None = None
    """Shown to those who pick an unsuitable item."""


class Budget(Spec):
    """Spend a budget on the items that suit a brief."""

    default_field: ClassVar[str] = "selectedItems"
    facts: ClassVar[tuple[str, ...]] = ("selectedNames", "total")

    kind: Literal["budget"]
    budget: KeyNumber = Field(gt=0)
    unit: Text = ""
    items: tuple[BudgetItem, ...] = Field(min_length=2)
    target: Decimal = Field(Decimal("0.9"), gt=0, le=1)
    """The share of the budget that must go to suitable items for full marks."""

    @model_validator(mode="after")
    def _check_items(self) -> Self:
        require_distinct((item.id for item in self.items), "items")
        return self

    def view(self) -> dict[str, Any]:
        items = [
            item.model_dump(include={"id", "name", "description"}) | {"cost": float(item.cost)}
            for item in self.items
        ]
        return super().view() | {"budget": float(self.budget), "unit": self.unit, "items": items}

    def key_answer(self) -> Any:
        """Pick suitable items that reach the target, or come nearest, within the budget."""
        baskets: dict[Decimal, list[str]] = {Decimal(0): []}
        for item in filter(lambda item: item.suitable, self.items):
            for spent, basket in list(baskets.items()):
                if spent + item.cost <= self.budget:
                    baskets.setdefault(spent + item.cost, [*basket, item.id])
            if max(baskets) >= self.budget * self.target:
                break
        return baskets[max(baskets)]

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        labelled = [(label, item) for item in self.items for label in (item.id, item.name)]
        picked = list(dict.fromkeys(pick(given, labelled, "items") for given in as_list(value)))
        total = sum((item.cost for item in picked), Decimal(0))
        useful = sum((item.cost for item in picked if item.suitable), Decimal(0))
        share = float(min(Decimal(1), useful / (self.budget * self.target)))
        credit = 0 if total > self.budget else share
        remarks = [self._on_spending(total)]
        remarks += [
            note("warning", item.name, item.feedback or "This does not serve the brief.")
            for item in picked
            if not item.suitable
        ]
        if useful == total <= self.budget:
            praise = self.explanation if credit == 1 else None
            remarks.append(note("success", "Fit", praise or "All that you chose serves the brief."))
        return Mark(
            status_of(credit == 1, credit),
            credit,
            tuple(remarks),
            value=[item.id for item in picked],
            facts={"selectedNames": ", ".join(item.name for item in picked), "total": float(total)},
        )

    def _on_spending(self, total: Decimal) -> Feedback:
        spent = f"You spent {self._money(total)} of {self._money(self.budget)}."
        if total > self.budget:
            return note("error", "Over budget", spent, f"Cut {self._money(total - self.budget)}.")
        if total < self.budget * self.target:
            return note("warning", "Budget left idle", spent, "Put more of it to work.")
        return note("success", "Within budget", spent)

    def _money(self, amount: Decimal) -> str:
        return with_unit(show(amount), self.unit)
