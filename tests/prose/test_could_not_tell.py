"""A right answer in unforeseen words costs a learner nothing, and a person reads it."""

import pytest
from releasing import Folder
from rubrics import PROMPT, rubric
from support import cli, question, said, score_one, write_lesson

import lessonrun
from lessonrun.submission.standing import standings

POINT = "Salt lowers the freezing point of water."
THIN = rubric(examples=POINT, unmet="Think of ice.") | {"prompt": PROMPT}
UNFORESEEN = "Brine needs a much colder night before it turns to ice."
GUESSED_RIGHT = "Salt is freezing the water."
WRONG = "No idea."
NEXT = question("next", {"kind": "number", "answer": 4, "requires": "q"})


def test_it_says_so_shows_the_point_and_keeps_its_guess():
    result = score_one(THIN, UNFORESEEN)
    assert "I could not tell; your instructor will read this" in said(result)
    assert POINT in said(result)
    assert (result.status, result.points, result.needs_review) == ("wrong", 0, True)
    assert (result.attempt, result.to_json()["couldNotTell"]) == (0, True)


@pytest.mark.parametrize(("answer", "status"), [(POINT, "correct"), (WRONG, "wrong")])
def test_a_clear_answer_gets_a_verdict_and_uses_an_attempt(answer, status):
    result = score_one(THIN, answer)
    assert (result.status, result.needs_review, result.attempt) == (status, False, 1)
    assert POINT not in said(result)
    assert "couldNotTell" not in result.to_json()


def test_an_answer_that_fails_in_any_case_is_not_shown_the_point():
    spec = THIN | {"criteria": [*THIN["criteria"], {"id": "limit", "figures": -10}]}
    result = score_one(spec, UNFORESEEN)
    assert (result.attempt, POINT in said(result)) == (1, False)
    assert "I could not tell if you make this point" in said(result)


def test_it_uses_no_attempt_and_locks_nothing_in_the_form_or_in_grading(tmp_path):
    folder = Folder(tmp_path)
    folder.release(question("q", THIN | {"attempts": 1}), NEXT)
    folder.answer(UNFORESEEN, f"{UNFORESEEN} So it stays wet.")
    assert folder.book().progress().attempts_left("q") == 1
    assert folder.book().submit("next", {"value": 4})["status"] == "correct"
    folder.save()
    results = {
        r.checkpoint_id: r for r in lessonrun.score(folder.lesson, folder.copy, sandbox=False)
    }
    assert (results["q"].needs_review, results["q"].attempt) == (True, 0)
    assert results["next"].passed


def test_a_sure_failure_still_locks_the_next_question(tmp_path):
    folder = Folder(tmp_path)
    folder.release(question("q", THIN), NEXT)
    folder.answer(WRONG)
    assert folder.book().submit("next", {"value": 4})["status"] == "incomplete"


@pytest.mark.parametrize(("then", "passed"), [(POINT, True), (WRONG, False)])
def test_what_they_wrote_first_is_put_before_a_person(tmp_path, then, passed):
    folder = Folder(tmp_path)
    folder.release(question("q", THIN))
    folder.answer(UNFORESEEN, then)
    folder.save()
    assert (folder.grade().passed, folder.grade().needs_review) == (passed, True)


@pytest.mark.parametrize(("then", "passed"), [(POINT, True), (WRONG, False)])
def test_a_guessed_pass_says_so_in_the_panel_and_is_not_replaced_unseen(tmp_path, then, passed):
    folder = Folder(tmp_path)
    folder.release(question("q", THIN))
    folder.answer(GUESSED_RIGHT)
    (row,) = standings(folder.book().progress())
    assert (row.status, row.points, row.provisional) == ("unsure", 1, True)
    folder.answer(then)
    folder.save()
    assert (folder.grade().passed, folder.grade().needs_review) == (passed, True)


@pytest.mark.parametrize(
    ("criterion", "warned"),
    [
        ({"examples": [POINT, "Brine stays liquid."]}, True),
        ({"description": f"Explains that {POINT}"}, True),
        ({"examples": [POINT, "Brine stays liquid.", "It melts ice.", "The ice thaws."]}, False),
        ({"description": "Names the salt.", "mentions": "chloride"}, False),
    ],
)
def test_check_warns_of_a_thin_rubric_and_still_passes(tmp_path, criterion, warned):
    samples = {"right": [f"{POINT} It is a chloride."], "wrong": [WRONG]}
    spec = rubric(**criterion) | {"samples": samples}
    done = cli("check", write_lesson(tmp_path / "l.ipynb", question("q", spec)), "--update")
    assert (done.returncode, "too thin" in done.stdout) == (0, warned), done.stdout


def test_check_warns_of_an_example_that_a_comma_split(tmp_path):
    spec = rubric(examples=[POINT, "On a cold night", "brine stays liquid."])
    done = cli("check", write_lesson(tmp_path / "l.ipynb", question("q", spec)), "--update")
    assert "count as two examples" in " ".join(done.stdout.split())


def test_check_tries_the_samples_on_the_scorer_that_it_is_given(tmp_path):
    lesson = write_lesson(
        tmp_path / "l.ipynb", question("q", THIN | {"samples": {"right": [POINT]}})
    )
    assert cli("check", lesson, "--update").returncode == 0
    assert "LESSONRUN_ENDPOINT_URL" in cli("check", lesson, "--scorer", "endpoint:m").stdout


def test_an_unknown_scorer_is_refused_before_anything_is_graded(room):
    room.teach(question("q", THIN)).submit("ash", answers=[("q", {"answer": POINT})])
    done = cli("grade", room.lesson, room.inbox, "--out", room.out, "--scorer", "semantc")
    assert (done.returncode, "Did you mean 'semantic'" in done.stderr) == (2, True)


@pytest.mark.parametrize(("pick", "could_not_tell"), [("skip", False), ("explain", True)])
def test_a_rule_is_a_guess_only_if_it_comes_to_ask_about_one(pick, could_not_tell):
    criteria = [{"id": "any", "mentions": "ice"}, {"id": "point", "examples": POINT, "weight": 0}]
    parts = {
        "pick": {"kind": "choice", "options": ["skip", "explain"], "answer": "any"},
        "why": {"kind": "written", "prompt": PROMPT, "criteria": criteria},
    }
    rule = {"id": "r", "require": "pick == 'skip' or passed('why.point')", "feedback": "Say why."}
    spec = {"kind": "form", "parts": parts, "rules": [rule]}
    assert score_one(spec, {"pick": pick, "why": UNFORESEEN}).could_not_tell == could_not_tell
