"""An answer to a question that was corrected afterwards never loses points in silence."""

import pytest
from handing_in import filled, save
from releasing import Folder
from support import DOUBLE, cli, code, question, read_json, write_lesson

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.records.journal import Entry
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.local import LocalExecutor
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.score import score_submission
from lessonrun.submission.read import from_notebook

CODE = EXAMPLES["code"].spec
DEFERRED = {"feedback": "deferred"}
KM = NUMBER | {"prompt": "How far is the nearest harbour?", "unit": "km"}
PICK = {"kind": "choice", "options": ["Oslo", "Bern"], "answer": "Oslo", "several": True}
SIDE = {"kind": "form", "parts": {"x": NUMBER | {"title": "Diagonal", "answer": 5}}}
SCALE = """by = {}

def {}(x):
    {}
    ### BEGIN SOLUTION
    return sum([x * by])
    ### END SOLUTION"""


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(params=["updated", "not updated"])
def correct(request, folder):
    """Change the lesson. Gives the update, if the copy gets one."""

    def change(*cells, **settings):
        folder.save()
        write_lesson(folder.lesson, *cells, lessonrun=settings)
        if settings.get("files"):
            cli("check", "--update", folder.lesson)
        if request.param == "updated":
            return folder.release(*cells, allow=["kept-key:q"], **settings)
        return None

    return change


@pytest.mark.parametrize(
    ("old", "given", "new"),
    [
        (KM, "4", KM | {"unit": "m", "answer": 4000}),
        (KM, "4", KM | {"prompt": "How far is it there and back?", "answer": 8}),
        (SIDE, {"x": 5}, SIDE | {"parts": {"x": NUMBER | {"title": "Perimeter", "answer": 14}}}),
        (PICK, ["Oslo"], PICK | {"options": ["Oslo", "Bern", "Riga"], "answer": ["Oslo", "Riga"]}),
    ],
)
def test_a_deferred_question_that_now_asks_something_else(folder, correct, old, given, new):
    folder.release(question("q", old | DEFERRED | {"attempts": 1}))
    folder.answer(given)
    update = correct(question("q", new | DEFERRED | {"attempts": 1}))
    assert (folder.grade().passed, folder.grade().needs_review) == (False, True)
    if update:
        assert "Look at your answer" in update.changes[0].text
        folder.answer({"number": 3, "form": {"x": 3}, "choice": ["Bern"]}[old["kind"]])
        folder.save()
        assert (folder.grade().passed, folder.grade().needs_review) == (False, False)


@pytest.mark.parametrize(
    "change",
    [
        {"prompt": "How far is the nearest harbor?"},
        {"title": "Distance", "points": 2, "hints": ["Look at the map."]},
        {"answer": 5, "tolerance": 0.5},
    ],
)
def test_one_that_asks_the_same_sends_nobody_to_review(folder, correct, change):
    folder.release(question("q", KM | DEFERRED))
    folder.answer("9")
    update = correct(question("q", KM | DEFERRED | change))
    assert (folder.grade().status, folder.grade().needs_review) == ("wrong", False)
    assert not update or not any("Look at" in one.text for one in update.changes)


def test_a_deferred_key_that_follows_new_data(folder, correct):
    load = code("print(open('rain.txt').read())", "load")
    cells = load, question("q", NUMBER | DEFERRED | {"answer": {"from": "load"}})
    write_lesson(folder.lesson, *cells, lessonrun={"files": ["rain.txt"]})
    (rain := folder.lesson.with_name("rain.txt")).write_text("4")
    cli("check", "--update", folder.lesson)
    folder.release(*cells, files=["rain.txt"])
    folder.answer("4")
    rain.write_text("5")
    correct(*cells, files=["rain.txt"])
    assert (folder.grade().points, folder.grade().needs_review) == (0, True)


@pytest.mark.parametrize("feedback", ["instant", "deferred"])
@pytest.mark.parametrize("limit", [1, 2])
def test_a_lowered_limit_on_attempts(folder, correct, limit, feedback):
    folder.release(question("q", NUMBER | {"feedback": feedback}))
    folder.answer(1, 2, 4)
    update = correct(question("q", NUMBER | {"feedback": feedback, "attempts": limit}))
    assert (folder.grade().points, folder.grade().needs_review) == (
        (1, False) if update else (0, True)
    )
    assert not update or (folder.state()["attemptsLeft"], folder.state()["givenBack"]) == (0, False)


def test_a_lowered_limit_keeps_the_best_attempt_where_that_counts(folder):
    folder.release(question("q", NUMBER), counts="best")
    folder.answer(1, 4, 2)
    folder.release(question("q", NUMBER | {"attempts": 1}), counts="best")
    assert (folder.grade().points, folder.grade().needs_review) == (1, False)


def scaling(by=2, name="scale", docstring="", **more):
    spec = CODE | {"cell": "c", "cases": [{"run": f"{name}(2)"}]} | more
    return code(SCALE.format(by, name, docstring), "c"), question("q", spec)


@pytest.mark.parametrize("feedback", ["instant", "deferred"])
@pytest.mark.parametrize("change", [{"by": 3}, {"name": "times"}])
def test_code_written_on_an_earlier_starter(folder, change, feedback):
    folder.release(*scaling(feedback=feedback))
    mine = "by = 2\n\ndef scale(x):\n    return x * by"
    save(folder.copy, filled(read_json(folder.copy), {"c": mine}))
    write_lesson(folder.lesson, *scaling(feedback=feedback, **change))
    assert (folder.grade().points, folder.grade().needs_review) == (0, True)


def test_a_new_docstring_in_the_starter_excuses_nothing(folder, correct):
    folder.release(*scaling())
    save(
        folder.copy, filled(read_json(folder.copy), {"c": "by = 2\n\ndef scale(x):\n    return 0"})
    )
    update = correct(*scaling(docstring='"""Scale it."""  # By two.'))
    assert (folder.grade().points, folder.grade().needs_review) == (0, False)
    assert not update or not any("question" in one.text for one in update.changes)


def test_a_correction_that_is_undone_gives_back_what_it_took(folder):
    folder.release(question("q", NUMBER))
    folder.answer(40, 4)
    folder.release(question("q", NUMBER | {"answer": 40}))
    folder.release(question("q", NUMBER))
    assert (folder.state()["answer"], folder.state()["result"]["passed"]) == ({"value": 4}, True)
    assert (folder.grade().points, folder.grade().needs_review) == (1, False)


@pytest.mark.parametrize("ids", [("far", "r"), ("r", "s"), ("r", "q")])
def test_answers_and_spent_attempts_follow_questions_whose_ids_were_changed(folder, ids):
    specs = KM | {"attempts": 1}, NUMBER | {"answer": 7, "attempts": 2}
    folder.release(*map(question, "qr", specs))
    folder.answer(5)
    folder.book().draft("q", {"value": 4})  # It came too late to count.
    folder.book().submit("r", {"value": 7})
    update = folder.release(*map(question, ids, specs))
    assert f"moved from 'q' to {ids[0]!r}" in update.warnings[0]
    assert [folder.book().attempts_left(name) for name in ids] == [0, 1]
    results = lessonrun.score(folder.lesson, folder.copy, sandbox=False)
    assert {
        one.checkpoint_id: (one.points, one.needs_review) for one in results if one.attempt
    } == {
        ids[0]: (0, False),
        ids[1]: (1, False),
    }


def test_keys_that_change_places_are_not_taken_for_new_ids(folder):
    folder.release(question("q", NUMBER | {"answer": 7}), question("r", NUMBER))
    folder.answer(4)
    update = folder.release(question("q", NUMBER), question("r", NUMBER | {"answer": 7}))
    assert (update.warnings, folder.state()["result"]["passed"]) == ([], True)


def test_an_answer_that_cannot_follow_a_new_id_is_warned_of_and_comes_back(folder):
    folder.release(question("q", KM))
    folder.answer(4)
    changed = KM | {"tolerance": 0.5}
    assert "'q' no longer counts" in folder.release(question("far", changed)).warnings[0]
    folder.release(question("q", changed))
    assert folder.grade().passed


def test_a_renamed_checkpoint_gives_no_attempt_back(folder):
    folder.release(code(DOUBLE, "double"), question("q", CODE | {"attempts": 1}))
    attempts = [("q", {"code": "double = abs"}, "wrong")]
    save(folder.copy, filled(read_json(folder.copy), {}, attempts))
    folder.release(code(DOUBLE, "twice"), question("q", CODE | {"attempts": 1, "cell": "twice"}))
    assert folder.state()["attemptsLeft"] == 0


@pytest.mark.parametrize(("attempts", "is_reviewed"), [(1, True), (2, False)])
def test_attempts_that_were_all_spent_on_a_faulty_prompt(folder, correct, attempts, is_reviewed):
    folder.release(question("q", KM | {"prompt": "There and back?", "attempts": attempts}))
    folder.answer(8)
    correct(question("q", KM | {"attempts": attempts}))
    folder.book().draft("q", {"value": 4})
    folder.save()
    assert folder.state()["attemptsLeft"] == attempts - 1
    assert (folder.grade().points, folder.grade().needs_review) == (0, is_reviewed)


def test_a_number_that_is_right_only_in_a_unit_that_they_never_saw(folder):
    folder.release(question("q", KM | DEFERRED | {"unit": "m", "answer": 4000}))
    folder.answer("4")
    folder.save()
    write_lesson(folder.lesson, question("q", KM | DEFERRED))
    assert (folder.grade().points, folder.grade().needs_review) == (1, True)


def test_a_deferred_option_that_is_merely_alike_is_not_taken_on_trust(folder, correct):
    def plans(other, key):
        spec = {"kind": "choice", "options": ["Plan A", other], "answer": key}
        return question("q", spec | DEFERRED)

    folder.release(plans("Plan X", "Plan A"))
    folder.answer("Plan X")
    correct(plans("Plan B", "Plan B"))
    assert folder.grade().needs_review


def test_a_question_that_the_copy_never_had_is_named(folder, tmp_path):
    cells = code(DOUBLE, "double"), question("q", NUMBER)
    folder.release(*cells)
    folder.answer(4)
    folder.save()
    write_lesson(folder.lesson, *cells, question("later", KM))
    cli("grade", folder.lesson, folder.copy.parent, "--out", tmp_path / "grades", "--no-sandbox")
    assert "not in their copy of the lesson: later" in (tmp_path / "grades/notes.csv").read_text()


def test_code_that_passed_is_doubted_if_the_prompt_and_a_hidden_case_have_changed(folder):
    def asked(prompt, hidden):
        cases = [{"run": "double(2)"}, {"run": "double(-1234)", "expect": hidden, "hidden": True}]
        return question("q", {"kind": "code", "cell": "double", "prompt": prompt, "cases": cases})

    folder.release(code(DOUBLE, "double"), asked("Return twice the number.", -2468))
    folder.edit(**{"def double": "# checkpoint: double\ndef double(x):\n    return 2 * x"})
    answer = {"code": "def double(x):\n    return 2 * x"}
    told = {"status": "correct", "points": 1, "maxPoints": 1}
    folder.book().log(Entry(type="attempt", checkpoint_id="q", answer=answer, result=told))
    folder.save()
    assert (folder.grade().passed, folder.grade().needs_review) == (True, False)
    positive = code(DOUBLE.replace("sum([x, x, 0])", "2 * abs(x)"), "double")
    write_lesson(folder.lesson, positive, asked("Return twice its distance from zero.", 2468))
    assert (folder.grade().passed, folder.grade().needs_review) == (False, True)


@pytest.mark.parametrize(
    ("spec", "changed", "value"),
    [(NUMBER, {"answer": 16}, 16), ({"kind": "manual"}, {}, "They fan the hive.")],
)
def test_the_marker_reads_the_wording_that_was_answered(folder, spec, changed, value):
    folder.release(question("q", spec | {"prompt": "And a worker bee?"}))
    folder.answer(value), folder.save()
    write_lesson(folder.lesson, question("q", spec | changed | {"prompt": "And the queen?"}))
    lesson = lessonrun.load_lesson(folder.lesson)
    key = AnswerKey(lesson, run := LocalExecutor(lesson, sandbox=False))
    submission = from_notebook(read_json(folder.copy), folder.copy)
    (doubt,) = score_submission(key, submission, run, ScoringOptions()).grades["q"].doubts
    assert "And a worker bee?" in doubt
