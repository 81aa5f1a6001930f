"""A lesson that is released into one folder again and again, with a learner at work there."""

from handing_in import cell_with, save
from support import read_json, write_lesson

import lessonrun
from lessonrun.authoring.release import release
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.notebook import read_saved
from lessonrun.learner.overview import overview
from lessonrun.learner.workbook import Workbook
from lessonrun.submission.carried import with_answers


class Folder:
    """A lesson, and the folder that it is released into."""

    def __init__(self, root):
        self.lesson, self.out = root / "lessons/l.ipynb", root / "out"
        self.copy = self.out / "lessons/l.ipynb"

    def release(self, *cells, allow=(), **settings):
        write_lesson(self.lesson, *cells, lessonrun=settings)
        return release(lessonrun.load_lesson(self.lesson), self.out, allow)

    def edit(self, **replacements):
        notebook = read_json(self.copy)
        for old, new in replacements.items():
            cell = cell_with(notebook, old)
            cell["source"] = new.format(cell["source"])
        save(self.copy, notebook)

    def book(self):
        return Workbook(read_saved(self.copy), AnswerCells)

    def answer(self, *values):
        book = self.book()
        spec = book.question("q").spec
        return [book.submit("q", spec.answer_from(value))["status"] for value in values]

    def save(self):
        """As JupyterLab does, with the answers."""
        save(self.copy, with_answers(read_json(self.copy), self.book().journal))

    def state(self):
        return overview(self.book())["questions"]["q"]

    def sources(self):
        return [cell["source"] for cell in read_json(self.copy)["cells"]]

    def grade(self):
        return lessonrun.score(self.lesson, self.copy, sandbox=False)[-1]
