"""What a learner is told, at Submit and at the hand-in, is what they will get."""

import pytest
from sitting import sitting
from support import DOUBLE, code, question, read_json, write_lesson

import lessonrun
from lessonrun.authoring.release import release

RIGHT = "def double(x):\n    return x * TWO"


@pytest.fixture(params=[True, False], ids=["lab", "no-cell-ids"])
def with_ids(request):
    return request.param


@pytest.fixture
def copy(tmp_path):
    cases = [{"run": f"double({n})", "expect": 2 * n} for n in (1, 2, 3)]
    source = write_lesson(
        tmp_path / "l.ipynb",
        code("TWO = 2\nitems = [3, 1]", "given", "read-only"),
        code(DOUBLE, "double"),
        question("q", {"kind": "code", "cell": "double", "cases": cases, "timeout": 1}),
        code("TWO = 200"),
    )
    return release(lessonrun.load_lesson(source), tmp_path / "out").path


def answer(learner, source, **options):
    learner.run(learner.cell("# checkpoint: given"))
    learner.run(learner.write("double", source), **options)
    return learner.submit("q")


def test_an_old_definition_never_passes(copy, with_ids):
    with sitting(copy, with_ids=with_ids) as learner:
        learner.run_all()
        for spoilt, cause in {
            "def double(x:\n    return x": "SyntaxError",
            f"1 / 0\n{RIGHT}": "ZeroDivisionError",
            "def dubble(x):\n    return x * TWO": "no longer does",
            f"while True: pass\n{RIGHT}": "KeyboardInterrupt",
        }.items():
            assert answer(learner, RIGHT).startswith("Correct")
            said = answer(learner, spoilt, seconds=0.5 if "while" in spoilt else 60)
            assert ("Correct" in said, cause in said) == (False, True), said
        assert answer(learner, f"{RIGHT}\ndouble()").startswith("Correct")
        assert learner.execute("print(double(4))") == "8\n"


def test_the_cases_follow_a_helper_and_not_a_later_cell_of_the_lesson(copy, with_ids):
    with sitting(copy, with_ids=with_ids) as learner:
        learner.run_all()
        assert "NameError" in answer(learner, "def double(x):\n    return twice(x)")
        helper = learner.add(
            "def twice(x):\n    return x * TWO", learner.cell("# checkpoint: given")
        )
        learner.run(helper)
        assert learner.submit("q").startswith("Correct")
        learner.run(learner.cell("TWO = 200"))
        assert learner.submit("q").startswith("Correct")
        helper["source"] = "def twice(x):\n    return 0"
        learner.run(helper)
        assert learner.submit("q").startswith("Wrong")


def test_a_cell_that_cannot_run_twice_keeps_what_it_defined(copy):
    with sitting(copy) as learner:
        learner.run_all()
        once = learner.add("items.remove(3)\ntwice = lambda x: 2 * x")
        assert ["ValueError" in learner.run(once) for _ in "12"] == [False, True]
        assert answer(learner, "double = twice").startswith("Correct")


def test_checking_changes_nothing_in_the_learners_kernel(copy):
    with sitting(copy) as learner:
        learner.run_all()
        spoils = (
            "def double(x):\n    items.clear(); open('log', 'w'); next(count)\n    return 2 * x"
        )
        assert answer(learner, f"count = iter(range(9))\n{spoils}").startswith("Correct")
        assert learner.execute("print(items, next(count))") == "[3, 1] 0\n"
        assert not copy.with_name("log").exists()


def test_an_endless_function_stops_at_its_first_case(copy):
    with sitting(copy) as learner:
        learner.run_all()
        said = answer(learner, "def double(x):\n    while True: x += 1")
        assert said.count("no result within 1 s") == 1
        assert "line 3, in double: while True" in said
        assert "2 of the cases did not run" in said
        assert "lessonrun" not in said


def test_a_cell_that_is_edited_and_not_run(copy):
    with sitting(copy) as learner:
        learner.run_all()
        answer(learner, RIGHT)
        learner.write("double", f"{RIGHT}  \n# A comment changes nothing.")
        assert learner.hand_in()[1] == ""
        learner.write("double", "double = abs")
        learner.save()
        assert "has changed since it last ran" in learner.submit("q")
        path, said = learner.hand_in()
        assert "has changed since it was checked" in said
        assert "does not pass when run from the top" in said
    warnings = read_json(path)["metadata"]["lessonrun"]["journal"][-1]["result"]["warnings"]
    assert len(warnings) == 2


@pytest.mark.parametrize("carries_its_original", [True, False])
def test_the_hand_in_is_rehearsed_from_the_top(copy, carries_its_original):
    with sitting(copy) as learner:
        if not carries_its_original:  # As copies made by release 0.1 do not.
            del learner.notebook["metadata"]["lessonrun_original"]
        learner.run_all()
        helper = learner.add("def twice(x):\n    return x + x")
        learner.run(helper)
        source = "open('ran', 'a').write('x')\ndef double(x):\n    return twice(x)"
        assert answer(learner, source).startswith("Correct")
        assert learner.hand_in()[1] == ""
        learner.cells.remove(helper)
        said = learner.hand_in()[1]
    assert "works in your session but not from the top, because" in said
    assert "name 'twice' is not defined" in said
    assert copy.with_name("ran").read_text() == "x"


def test_the_rehearsal_undoes_an_edit_to_a_read_only_cell(copy):
    with sitting(copy) as learner:
        learner.run_all()
        learner.write("given", "TWO = 1")
        assert answer(learner, "def double(x):\n    return 2 * x * TWO").startswith("Correct")
        said = learner.hand_in()[1]
    assert "not from the top" in said
    assert "read-only cell given was edited" in said


def test_the_rehearsal_has_a_time_limit(copy):
    limit = "import os; os.environ['LESSONRUN_REHEARSAL_SECONDS'] = '3'"
    with sitting(copy, at_start=limit) as learner:
        learner.run_all()
        answer(learner, RIGHT)
        learner.add("import time; time.sleep(600)", learner.cell("# checkpoint: given"))
        said = learner.hand_in()[1]
    assert "took more than 3 s" in said
    assert "the cell that begins 'import time" in said


def released(tmp_path, *cells):
    source = write_lesson(tmp_path / "l.ipynb", code("TWO = 2", "given", "read-only"), *cells)
    return release(lessonrun.load_lesson(source), tmp_path / "out").path


def test_the_rehearsal_knows_what_a_bare_starter_is_to_define(tmp_path):
    solved = code("### BEGIN SOLUTION\ntop = 4\n### END SOLUTION", "double")
    cases = [{"run": "top"}, {"run": "top + TWO", "hidden": True}]
    copy = released(
        tmp_path, solved, question("q", {"kind": "code", "cell": "double", "cases": cases})
    )
    with sitting(copy) as learner:
        learner.run_all()
        assert "Write it in the question's code cell" in learner.submit("q")
        assert answer(learner, "top = 4").startswith("Correct: 1 of 1 (provisional)")
        learner.add("for top in range(3): print(top)", learner.cell("top = 4"))
        assert learner.hand_in()[1] == ""


def test_warnings_that_need_no_key(tmp_path):
    later = {"feedback": "deferred"}
    copy = released(
        tmp_path,
        code(DOUBLE, "double"),
        question("q", {"kind": "code", "cell": "double", "cases": [{"run": "double(1)"}], **later}),
        question("pick", {"kind": "choice", "options": ["list", "set"], "answer": "set", **later}),
        question("speed", {"kind": "number", "answer": 4.5, "unit": "m/s^2", **later}),
    )
    with sitting(copy) as learner:
        learner.run_all()
        helper = learner.add("def twice(x):\n    return x + x")
        learner.run(helper)
        assert answer(learner, "def double(x):\n    return twice(x)").startswith("Submitted")
        assert learner.hand_in()[1] == ""
        assert learner.submit("pick", "sett").startswith("Unreadable")
        assert learner.submit("speed", "4.5 kg").startswith("Unreadable")
        assert learner.submit("speed", "450 cm/s**2").startswith("Submitted")
        learner.cells.remove(helper)
        learner.add(f"open({str(copy)!r}).close()")
        path, said = learner.hand_in()
        last = {one.checkpoint_id: one for one in lessonrun.score(tmp_path / "l.ipynb", path)}
        answer(learner, "def dubble(x):\n    return x + x")
        assert "“Q” no longer defines double" in learner.hand_in()[1]
    assert (last["q"].points, last["q"].needs_review, last["speed"].points) == (0, True, 1)
    assert "no cell defines twice any more" in said
    assert "“Pick”: your last answer could not be read" in said
    assert "is a path on this computer" in said


def test_slips_in_the_answer_cell_are_explained(copy):
    with sitting(copy) as learner:
        learner.run_all()
        submits = learner.write("double", f"{RIGHT}\nimport lessonrun\nlessonrun.answer('q')")
        assert "Submit from another cell" in learner.run(submits)
