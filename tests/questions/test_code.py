import pytest
from support import DOUBLE, code, lesson_of, question, said, score_one

import lessonrun


def spec(*cases, **settings):
    return {"kind": "code", "cell": "double", "cases": cases, **settings}


def test_each_sort_of_case_shows_what_was_expected_and_a_hidden_one_shows_nothing():
    cases = [
        {"run": "double(1)", "expect": 2},
        {"run": "double(3)"},
        {"run": "double(4)", "expect": 8.2, "tolerance": 0.1},
        {"run": "double('')", "raises": "LookupError"},
        {"assert": "double(5) == 10", "feedback": "Try five."},
        {"run": "while True: pass", "expect": None},
        {"run": "double(987)", "expect": 1974, "hidden": True},
    ]
    result = score_one(
        spec(*cases, timeout=0.5), "def double(x):\n    return x + 1 if x else {}[x]"
    )
    assert (result.status, result.ai_score) == ("partial", 29)
    for expected in (
        "Expected 6, got 4",
        "Expected 8.2, got 5",
        "Try five",
        "within 0.5 s",
        "Hidden",
    ):
        assert expected in said(result)
    assert "98" not in said(result)


def test_plots():
    plot = {"title": True, "lines": [[2, 4]], "xlabel": "x"}
    draws = (
        "import matplotlib.pyplot as p\ndef double(v): p.plot([2 * n for n in v]); p.xlabel('x');"
    )
    question = spec({"run": "double([1, 2])", "plot": plot})
    assert score_one(question, f"{draws} p.title('T'); p.show()").passed
    assert "no title" in said(score_one(question, draws))
    assert "no plot was drawn" in said(score_one(question, "def double(v): pass"))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("def double(x) return", "SyntaxError"),
        ("import os\ndef double(x): os._exit(0)", "kernel stopped"),
    ],
)
def test_code_that_fails_is_wrong_and_never_falls_back_on_the_solution(answer, cause):
    result = score_one(spec({"run": "double(2)", "expect": 4}), answer)
    assert (result.status, cause in said(result)) == ("wrong", True)


def test_a_case_is_judged_at_its_place():
    lesson = lesson_of(
        code("factor = 2"),
        code(DOUBLE, "double"),
        question("q", spec({"run": "double(2)"})),
        code("factor = 100"),
    )
    answer = {"checkpointId": "q", "code": "def double(x): return x * factor"}
    assert lessonrun.score(lesson, answer, sandbox=False)[0].passed


def test_a_lesson_that_fails_by_itself_is_nobodys_zero():
    lesson = lesson_of(
        code("import nothing"),
        code(DOUBLE, "double"),
        question("q", spec({"run": "1", "expect": 1})),
    )
    (result,) = lessonrun.score(lesson, {"checkpointId": "q", "code": "pass"}, sandbox=False)
    assert (result.status, result.points) == ("broken", None)


@pytest.mark.parametrize(
    ("source", "case", "message"),
    [
        ("def double(x): pass", {"run": "1"}, "BEGIN SOLUTION"),
        ("### BEGIN SOLUTION\nx = 1", {"run": "1"}, "has no END"),
        (DOUBLE, {"run": "double("}, "is not Python"),
        (DOUBLE, {"run": "1", "expect": 1, "raises": "E"}, "at most one"),
    ],
)
def test_authors_mistakes(source, case, message):
    with pytest.raises(lessonrun.LessonrunError, match=message):
        lesson_of(code(source, "double"), question("q", spec(case)))
