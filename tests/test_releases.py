"""What each release wrote still opens whole. The files in releases/ are never edited."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from handing_in import grades_in, read_csv
from support import cli, read_json, read_lines

import lessonrun
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.notebook import read_saved
from lessonrun.learner.overview import overview
from lessonrun.learner.workbook import Workbook
from lessonrun.records.journal import Journal
from lessonrun.submission.progress import Progress

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "course")


def test_the_lesson_and_its_records(stored):
    assert cli("check", stored / "lessons").returncode == 0
    reference = lessonrun.load_lesson(stored / "lessons/sampler.ipynb").reference
    assert reference.read("next").to_json().items() >= read_json(reference.file("next")).items()


def test_the_learners_copy_and_journal(stored):
    entries = Journal(stored / "learner").read()
    written = read_lines((stored / "learner/journal.jsonl").read_text())
    for entry, line in zip(entries, written, strict=True):
        assert (entry.id, entry.answer) == (line["id"], line.get("answer"))
    copy = lessonrun.load_lesson(stored / "learner/sampler.ipynb")
    progress = Progress(entries, copy.questions)
    told = {name for name in copy.questions if progress.verdict(name).get("passed")}
    results = lessonrun.score(copy, stored / "in/ash.ipynb", sandbox=False)
    assert {result.checkpoint_id for result in results if result.passed} == told
    assert len(told) == len(copy.questions) - 2  # Two are deferred.


def test_the_gradebook(stored):
    out = stored / "graded"
    written = grades_in(out)
    (out / "grades.csv").unlink()
    assert cli("report", out).returncode == 0
    assert grades_in(out) == written
    assert "Say how." in (out / "feedback/ash.html").read_text()
    # This also shows that the learner draws the variant that they were given.
    done = cli("grade", stored / "lessons/sampler.ipynb", stored / "in", "--out", out)
    assert "No marks moved" in done.stdout
    # Its rubric has one example, so the scorer keeps its verdict on a paraphrase but is not sure.
    written["ash"]["status"] = "needs-review"
    assert grades_in(out) == written
    with open_gradebook(out) as book:
        assert [(one.who, one.points) for one in book.overrides()] == [("marker", 2)]


@pytest.mark.parametrize("stored", RELEASES[:1], indirect=True, ids=lambda path: path.name)
def test_an_upgrade_keeps_a_backup_and_gives_marks_a_permanent_owner(stored):
    out = stored / "graded"
    before = rows_of(out / "gradebook.sqlite")
    assert "gradebook.v1.sqlite" in cli("report", out).stderr
    assert rows_of(out / "gradebook.v1.sqlite") == before
    assert cli("report", out).stderr.count("newer format") == 0
    grade = "grade", stored / "lessons/sampler.ipynb", stored / "in", "--out", out, "--roster"
    for login in ("ash", "atree"):
        (stored / "roster.csv").write_text(f"username,email\n{login},a.t@example.org\nelm,")
        cli(*grade, stored / "roster.csv")
    with open_gradebook(out) as book:
        assert [(one.learner, one.comment) for one in book.overrides()] == [("atree", "Say how.")]


def rows_of(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


@pytest.mark.parametrize("stored", RELEASES[1:], indirect=True, ids=lambda path: path.name)
def test_a_term_with_a_rubric_a_confirmed_name_and_a_ruling_on_lateness(stored):
    out = stored / "term/out"
    files = out / "course.csv", out / "hw/hw/comments.csv"
    written = [read_csv(file) for file in files]
    for file in files:
        file.unlink()
    assert cli("course", stored / "term", "--out", out).returncode == 0
    assert [read_csv(file) for file in files] == written
    assert [row["percent"] for row in written[0]] == ["81", "30", "100", "81"]


@pytest.mark.parametrize("stored", RELEASES[1:], indirect=True, ids=lambda path: path.name)
@pytest.mark.parametrize("release_again", [False, True])
def test_a_copy_that_took_an_update(stored, release_again):
    """It corrected an option's spelling, and a key by which the second attempt was right."""
    lesson, out = stored / "updated/lessons/l.ipynb", stored / "updated/out"
    copy = out / "lessons/l.ipynb"
    if release_again:
        assert cli("release", lesson, "--out", out).returncode == 0
    states = overview(Workbook(read_saved(copy), AnswerCells))["questions"]
    assert states["capital"]["result"]["value"] == "Canberra"
    assert (states["q"]["givenBack"], states["q"]["attemptsLeft"]) == (True, 1)
    results = lessonrun.score(lesson, copy, sandbox=False)
    graded = {one.checkpoint_id: (one.points, one.needs_review) for one in results}
    assert graded == {"write": (1, False), "capital": (1, False), "q": (0, True)}


@pytest.mark.parametrize("stored", RELEASES[1:], indirect=True, ids=lambda path: path.name)
def test_a_hand_in_that_carries_a_module_and_drew_from_a_pool(stored):
    course = stored / "modules"
    cli("grade", course / "lessons/hw.ipynb", course / "in", "--out", course / "graded")
    row = grades_in(course / "graded")["ash"]
    assert (row["status"], row["points"], row["max_points"]) == ("graded", "3", "2")
