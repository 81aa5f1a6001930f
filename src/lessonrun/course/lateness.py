"""Count late days, and work out what they cost."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from lessonrun.errors import brief


def days_late(submitted: datetime, due: datetime, grace: timedelta = timedelta(0)) -> int:
    """Count the days begun since the due date. Work within the grace is on time."""
    return 0 if submitted - due <= grace else math.ceil((submitted - due) / timedelta(days=1))


@dataclass(frozen=True)
class Penalty:
    """What each late day costs: points, or a percentage of the points earned."""

    amount: float = 0
    is_percent: bool = False

    @classmethod
    def read(cls, text: str) -> Self:
        pattern = r"(\d+(?:[.,]\d+)?)\s*(%|points?|)(?:\s*(?:/|per|a|each)\s*day)?"
        if not (found := re.fullmatch(pattern, text.strip())):
            raise ValueError(f"{brief(text)} is no penalty. Write 10% or 2 (points), for each day.")
        return cls(float(found[1].replace(",", ".")), found[2] == "%")

    def cost(self, points: float, days: int, share: float = 1) -> float:
        """Return the points to deduct for `days` late, which is never more than `points`.

        A notebook that is one of several in an assignment bears its `share` of a cost in points.
        """
        return min(points, days * self.amount * (points / 100 if self.is_percent else share))

    def __str__(self) -> str:
        unit = "%" if self.is_percent else " point" if self.amount == 1 else " points"
        return f"{self.amount:g}{unit}"
