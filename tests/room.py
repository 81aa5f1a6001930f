"""A lesson, an inbox and a gradebook, for tests that grade."""

from handing_in import filled, grades_in, notes_in, save
from support import write_lesson

import lessonrun
from lessonrun.authoring.release import learner_copy
from lessonrun.grading.grade import GradeOptions, grade
from lessonrun.grading.gradebook.policy import PolicyChanges


class Room:
    """One lesson, the folder of its submissions, and its gradebook."""

    def __init__(self, folder):
        self.folder, self.inbox, self.out = folder, folder / "in", folder / "out"
        self.lesson = folder / "lessons" / "hw.ipynb"

    def teach(self, *cells, **settings):
        write_lesson(self.lesson, *cells, lessonrun=settings)
        return self

    def notebook(self, code=None, answers=(), learner=None, **more):
        released = learner_copy(lessonrun.load_lesson(self.lesson, learner=learner))
        return filled(released, code, answers, **more)

    def submit(self, name, notebook=None, **content):
        name = name if "." in name else f"{name}.ipynb"
        return save(self.inbox / name, notebook or self.notebook(**content))

    def roster(self, text):
        (self.folder / "roster.csv").write_text(text, encoding="utf-8")
        return str(self.folder / "roster.csv")

    def grade(self, source=None, sandbox=True, **policy):
        options = GradeOptions(PolicyChanges(**policy), sandbox)
        self.summary = grade(self.lesson, source or self.inbox, self.out, options)
        self.rows, self.notes = grades_in(self.out), notes_in(self.out)
        return self.column("points")

    def column(self, name):
        return {learner: row[name] for learner, row in self.rows.items()}
