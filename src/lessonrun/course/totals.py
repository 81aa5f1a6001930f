"""Add up a learner's term: drop the lowest scores, and weigh the categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lessonrun.course.course_file import Category


@dataclass(frozen=True)
class Score:
    """An assignment that counts for a learner."""

    assignment: str
    category: str
    points: float
    possible: float


@dataclass(frozen=True)
class CategoryTotal:
    name: str
    weight: float
    """Its share of the total so far, from 0 to 1."""
    earned: float
    possible: float
    dropped: tuple[str, ...]

    @property
    def share(self) -> float:
        return self.earned / self.possible


@dataclass(frozen=True)
class Total:
    categories: tuple[CategoryTotal, ...]
    """Those in which something counts so far. The others' weight is shared among them."""

    @property
    def percent(self) -> float | None:
        if not any(one.weight for one in self.categories):
            return None
        return round(100 * sum(one.weight * one.share for one in self.categories), 4)

    def is_dropped(self, assignment: str) -> bool:
        return any(assignment in one.dropped for one in self.categories)


def total(scores: Sequence[Score], categories: Mapping[str, Category]) -> Total:
    found = []
    for name, category in categories.items():
        own = [one for one in scores if one.category == name]
        dropped = _lowest(own, category.drop_lowest)
        kept = [one for one in own if one not in dropped]
        if possible := sum(one.possible for one in kept):
            weight = 1 if category.weight is None else category.weight
            names = tuple(one.assignment for one in dropped)
            found.append((name, weight, sum(one.points for one in kept), possible, names))
    whole = sum(weight for _, weight, *_ in found) or 1
    return Total(
        tuple(
            CategoryTotal(name, weight / whole, earned, possible, names)
            for name, weight, earned, possible, names in found
        )
    )


def _lowest(scores: Sequence[Score], count: int) -> list[Score]:
    """Return the lowest percentages, but never all. Of two that tie, the larger goes first."""
    ranked = [one for one in scores if one.possible]
    ranked.sort(key=lambda one: (round(one.points / one.possible, 9), -one.possible))
    return ranked[: min(count, len(ranked) - 1)]
