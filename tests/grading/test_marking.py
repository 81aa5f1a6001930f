"""Which answer counts, what is trusted, and whose fault a failure is."""

import pytest
from handing_in import cell_with
from support import DOUBLE, cli, code, question

NUMBER = {"kind": "number", "answer": 4}
RIGHT = {"double": "def double(x):\n    return x * 2"}
CASES = [
    {"run": "double(2)", "expect": 4},
    {"run": "double(-48213)", "expect": -96426, "hidden": True},
]
CODE = {"kind": "code", "cell": "double", "cases": CASES, "points": 2}


def tries(*values):
    return [("a", {"value": value}, *told) for value, *told in values]


@pytest.mark.parametrize(
    ("settings", "limit", "answers", "points"),
    [
        ({}, None, tries([4], [5]), "0"),
        ({"counts": "best"}, None, tries([4], [5]), "1"),
        ({}, 2, tries([3], [5], [4]), "0"),
        ({"counts": "best"}, 2, tries([3], [5], [4]), "0"),
        ({}, 1, tries(["?"], [""], [4]), "1"),
        ({}, 1, tries([5, "incomplete"], [4]), "1"),
        ({}, None, tries([4], ["?"]), "1"),
        ({}, None, tries([5, "correct"]), "0"),
        ({}, None, tries([5], [4, "draft"]), "0"),
        ({}, None, tries([4, "draft"]), "1"),
        ({}, None, tries([5], [4, "broken"]), "1"),
        ({}, None, [("a", {"value": 5, "passed": True, "points": 1, "status": "correct"})], "0"),
    ],
)
def test_the_attempt_that_counts(room, settings, limit, answers, points):
    room.teach(question("a", NUMBER | {"attempts": limit}), **settings)
    room.submit("ash", answers=answers)
    assert room.grade() == {"ash": points}


def test_answers_outlive_an_editor_that_drops_all_metadata(room):
    notebook = room.teach(question("a", NUMBER)).notebook()
    shown = {"output_type": "stream", "name": "stdout", "text": ['Answer: {\n"value": 4}']}
    cell_with(notebook, "%%question")["outputs"].append(shown)
    room.submit("ash", notebook | {"metadata": {}})
    assert room.grade() == {"ash": "1"}
    assert "removed the journal" in room.notes["ash"]


def test_a_gate_that_opened_stays_open_after_a_new_key(room):
    gated = question("b", NUMBER | {"requires": "a"})
    room.teach(question("a", NUMBER), gated)
    room.submit("ash", answers=[*tries([4, "correct"]), ("b", {"value": 4})])
    room.submit("elm", answers=[*tries([3, "wrong"]), ("b", {"value": 4}, "incomplete")])
    room.teach(question("a", NUMBER | {"answer": 5}), gated).grade()
    assert (room.column("a"), room.column("b")) == (
        {"ash": "0", "elm": "0"},
        {"ash": "1", "elm": "0"},
    )


def test_code_attempts(room):
    room.teach(code(DOUBLE, "double"), question("q", CODE | {"attempts": 1}))
    wrong, right = ("q", {"code": "double = abs"}), ("q", {"code": RIGHT["double"]})
    room.submit("too-late", code=RIGHT, answers=[wrong])
    room.submit("spoilt", code={"double": "double = 1"}, answers=[right])
    room.submit("reset", answers=[right])
    room.submit("never-pressed", code=RIGHT, journal=False)
    room.submit("untouched")
    (room.inbox / "file.jsonl").write_text(
        '{"checkpointId": "q", "code": "double = lambda x: 2 * x"}'
    )
    full = dict.fromkeys(["spoilt", "reset", "never-pressed", "file"], "2")
    assert room.grade() == full | {"too-late": "0", "untouched": "0"}


def test_a_case_that_hangs_or_kills_costs_only_itself(room):
    cases = [{"run": f"double({n})", "expect": 2 * n} for n in range(1, 5)]
    room.teach(
        code(DOUBLE, "double"), question("q", CODE | {"cases": cases, "points": 4, "timeout": 1})
    )
    body = "import os\ndef double(x):\n    while x == 2:\n        {}\n    return x * 2"
    deaf = "try: sum(range(10**11))\n        except BaseException: pass"
    for name, trouble in {"hangs": "pass", "kills": "os._exit(1)", "deaf": deaf}.items():
        room.submit(name, code={"double": body.format(trouble)})
    assert room.grade() == {"deaf": "3", "hangs": "3", "kills": "3"}


def test_a_submission_that_runs_out_of_time_goes_to_review(room, monkeypatch):
    monkeypatch.setenv("LESSONRUN_SANDBOX_SECONDS", "4")
    room.teach(code(DOUBLE, "double"), question("q", CODE))
    room.submit("ash", code={"double": "while True: pass"})
    room.grade()
    assert room.column("status") == {"ash": "needs-review"}
    assert "whole submission" in room.notes["ash"]


def test_a_submission_sees_no_lesson_and_no_classmate(room):
    room.teach(code(DOUBLE, "double"), question("q", CODE))
    honest = room.submit("ash", code=RIGHT)
    sees = f"any(map(os.path.exists, {[str(honest), str(room.lesson)]}))"
    spy = f"import os\nif {sees}: double = lambda x: 2 * x"
    room.submit("elm", code={"double": spy})
    assert room.grade() == {"ash": "2", "elm": "0"}
    room.out = room.folder / "unconfined"
    assert room.grade(sandbox=False) == {"ash": "2", "elm": "2"}


def test_a_lesson_that_cannot_run_is_nobodys_zero(room):
    (room.folder / "lessons").mkdir()
    (room.folder / "lessons/two.txt").write_text("2")
    cells = [
        code("two = int(open('two.txt').read())", None, "read-only"),
        code(DOUBLE.replace("sum([x, x, 0])", "x * two"), "double"),
        question("q", CODE),
    ]
    room.teach(*cells).submit("ash", code={"double": "double = lambda x: two * x"})
    assert room.grade() == room.column("q") == {"ash": ""}
    assert room.column("status") == {"ash": "broken"}
    assert "FileNotFoundError" in room.summary.warnings[0]
    assert room.teach(*cells, files=["two.txt"]).grade() == {"ash": "2"}


def test_a_key_that_the_solution_fails_is_pointed_out(room):
    room.teach(code(DOUBLE, "double"), question("q", CODE | {"cases": [CASES[0] | {"expect": 5}]}))
    room.submit("ash", code=RIGHT)
    room.grade()
    assert room.column("status") == {"ash": "needs-review"}
    assert "own solution fails a case" in room.summary.warnings[0]


def test_feedback_repeats_no_hidden_case_even_if_the_code_tries(room):
    later = question("later", CODE | {"cases": CASES[:1]})
    room.teach(code(DOUBLE, "double"), question("q", CODE), code("x = 1", "after"), later)
    remember = "seen = []\ndef double(x):\n    seen.append(x)\n    {}"
    tricks = ["return seen", "return min(seen)", "raise ValueError(seen)", "return 5"]
    tricks.append("raise type(f'E{-min(seen)}Error', (Exception,), {})")
    for number, trick in enumerate(tricks):
        room.submit(f"spy{number}", code={"double": remember.format(trick)})
    room.grade()
    assert cli("report", room.out).returncode == 0
    pages = [path.read_text() for path in sorted(room.out.glob("feedback/*.html"))]
    assert len(pages) == len(tricks)
    assert not any("48213" in page or "96426" in page for page in pages)
    assert "Expected 4, got ValueError" in pages[2]
    assert "Expected 4, got 5" in pages[3]
    assert "1 did not pass" in pages[3]


def test_excused_from_one_question(room):
    room.teach(question("a", NUMBER), question("b", NUMBER)).submit("ash", answers=tries([4]))
    assert room.grade(roster=room.roster("id,excused\nash,b")) == {"ash": "1"}
    assert (room.rows["ash"]["max_points"], room.rows["ash"]["b"]) == ("1", "")


def test_a_deferred_answer_is_what_the_form_last_held_and_is_never_lost_unread(room):
    room.teach(question("a", NUMBER | {"feedback": "deferred"}))
    room.submit("corrected", answers=tries([5], [4, "draft"]))
    room.submit("unreadable", answers=tries(["4 apples"]))
    room.submit("spoilt", answers=tries([5], ["4 apples"]))
    assert room.grade() == {"corrected": "1", "spoilt": "0", "unreadable": "0"}
    assert list(room.column("status").values()) == ["graded", "needs-review", "needs-review"]


def test_a_working_notebook_has_its_code_graded_and_its_forms_flagged(room):
    room.teach(code(DOUBLE, "double"), question("q", CODE), question("a", NUMBER))
    room.submit("ash", code=RIGHT, journal=False)
    assert (room.grade(), room.column("status")) == ({"ash": "2"}, {"ash": "needs-review"})
    cli("report", room.out)
    assert "saved without its answers" in (room.out / "feedback/ash.html").read_text()


def test_a_limited_attempt_keeps_its_helper_and_gains_no_second_go(room):
    room.teach(code(DOUBLE, "double"), question("q", CODE | {"attempts": 1}))
    for name, attempt, after in [
        ("helped", "double = lambda x: x * two", "two = 2"),
        ("sly", "double = abs", "double = lambda x: x * 2"),
    ]:
        notebook = room.notebook({"double": attempt}, [("q", {"code": attempt})])
        cells = notebook["cells"]
        cells.insert(cells.index(cell_with(notebook, attempt)) + 1, code(after))
        room.submit(name, notebook)
    assert room.grade() == {"helped": "2", "sly": "0"}


def test_what_stopped_the_solution_is_not_remembered_once_it_has_gone(room):
    needed = room.folder / "mounted"
    room.teach(
        code(f"open({str(needed)!r}); two = 2", None, "read-only"),
        code(DOUBLE.replace("0])", "two - 2])"), "double"),
        question("q", CODE),
    )
    room.submit("ash", code={"double": "double = lambda x: two * x"})
    assert room.grade(sandbox=False) == {"ash": ""}
    needed.touch()
    assert room.grade(sandbox=False) == {"ash": "2"}


def test_a_given_cell_that_dies_by_chance_is_not_the_learners_fault(room):
    flag = room.folder / "overloaded"
    given = f"import os\nif os.path.exists({str(flag)!r}): os._exit(1)\ntwo = 2"
    room.teach(code(given, None, "read-only"), code(DOUBLE, "double"), question("q", CODE))
    room.submit("ash", code=RIGHT)
    room.grade(sandbox=False)
    room.submit("elm", code={"double": "double = lambda x: two * x"})
    flag.touch()
    assert room.grade(sandbox=False) == {"ash": "2", "elm": ""}
    flag.unlink()
    assert room.grade(sandbox=False) == {"ash": "2", "elm": "2"}
