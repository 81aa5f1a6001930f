"""Show a grade's prompt, answer and feedback: the author's Markdown rendered, the rest as text."""

from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from lessonrun.lesson.model import Lesson
from lessonrun.questions.authored import authored_texts
from lessonrun.questions.keyless import maths_in
from lessonrun.questions.spec import Spec
from lessonrun.records.grade import Grade
from lessonrun.render.markdown import RichText, has_markup
from lessonrun.render.maths import typeset


@dataclass(frozen=True)
class RichGrade:
    lesson: Lesson
    spec: Spec
    grade: Grade | None = None

    @property
    def prompt(self) -> Markup:
        """The prompt as this learner had it."""
        own = self.grade and self.grade.result.prompt
        return RichText(self.lesson.pictures).block(own or self.spec.prompt)

    def text(self, text: str) -> Markup:
        """Render a remark, a title, or an answer that names the author's options."""
        return RichText(self.lesson.pictures).mixed(text, self._authored)

    def answer(self, text: str) -> Markup:
        """Render an answer. Code and prose are the learner's own, and stay as they are."""
        is_picked = self.spec.view().keys() & {"options", "rows", "items", "risks", "parts"}
        return self.text(text) if is_picked else Markup.escape(text)

    @property
    def maths(self) -> Markup:
        """Typeset whatever in the answer was typed as maths."""
        found = maths_in(self.spec.view(), self.grade.answer).values() if self.grade else ()
        return Markup("".join(typeset(one, is_block=True) for one in found if isinstance(one, str)))

    @cached_property
    def _authored(self) -> list[str]:
        texts = (*authored_texts(self.spec), *(self.grade.authored if self.grade else ()))
        return list(filter(has_markup, texts))
