"""Keep the rubric that markers share. Changing an item marks again all who have it."""

from pydantic import Field

from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.marking.decisions import points_with, question_of
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import Document
from lessonrun.records.grade import RubricItem
from lessonrun.scoring.examples import standing_overrides


class ItemChange(Document):
    """A new rubric item, or a change to one, as the page sends it."""

    question: str
    id: int = 0
    text: str = Field(max_length=2000)
    points: float = Field(allow_inf_nan=False)
    is_deleted: bool = False
    was: tuple[str, float] | None = None
    """Its text and points as the marker saw them."""
    marker: str = Field("", max_length=200)


def items_of(grades: ClassGrades, question: str) -> list[RubricItem]:
    items = grades.book.rubric().values()
    return [one for one in items if one.question == question and not one.is_deleted]


def change_item(grades: ClassGrades, change: ItemChange, who: str) -> tuple[int, int]:
    """Save a rubric item. Return its id, and how many marks it has changed."""
    book, worth = grades.book, question_of(grades, change.question).spec.points
    if not change.text.strip():
        raise LessonrunError("Say what the rubric item is for. Learners will read it.")
    if abs(change.points) > worth and not change.is_deleted:
        raise LessonrunError(f"Give a rubric item from -{worth:g} to {worth:g} points.")
    fields = change.model_dump(include={"id", "question", "points", "is_deleted"})
    item = RubricItem(**fields, text=change.text.strip())
    with book.transaction():
        old = book.rubric().get(item.id)
        if item.id and (old is None or old.question != item.question or old.is_deleted):
            raise LessonrunError("That rubric item has been deleted.")
        if old and change.was not in (None, (old.text, old.points)):
            now = f"{old.text!r}, for {old.points:+g}"
            raise LessonrunError(f"Someone has just changed that item to {now}. Look again.")
        counts_down = _counts_down(grades, item)
        number = book.save_item(item)
        for one in items_of(grades, item.question):
            book.save_item(one.model_copy(update={"counts_down": counts_down}))
        if old and (item.is_deleted or item.points != old.points):
            return number, _mark_again(grades, old, item, change.marker or who)
        return number, 0


def _counts_down(grades: ClassGrades, changed: RubricItem) -> bool:
    """Whether the rubric has a deduction. Once a mark uses it, its direction stays."""
    items = items_of(grades, changed.question)
    marks = standing_overrides(grades.book.overrides()).values()
    if items and any(one.items and one.question == changed.question for one in marks):
        return items[0].counts_down
    after = [*(one for one in items if one.id != changed.id), changed]
    return any(one.points < 0 and not one.is_deleted for one in after)


def _mark_again(grades: ClassGrades, old: RubricItem, new: RubricItem, who: str) -> int:
    rubric = grades.book.rubric()
    fate = "was deleted" if new.is_deleted else f"went from {old.points:+g} to {new.points:+g}"
    note = {"who": who, "at": timestamp(), "why": f"The rubric item “{old.text}” {fate}."}
    marks = [
        one for one in standing_overrides(grades.book.overrides()).values() if new.id in one.items
    ]
    for mark in marks:
        points = points_with(mark.start, mark.items, rubric, mark.max_points)
        items = tuple(one for one in mark.items if not rubric[one].is_deleted)
        is_offered = mark.teaches or mark.pending
        asks = {"teaches": False, "pending": True} if is_offered and mark.met else {}
        grades.book.add_override(
            mark.model_copy(
                update=note | asks | {"points": points, "items": items, "follows_rubric": True}
            )
        )
    return len(marks)
