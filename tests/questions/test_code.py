from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOUBLE, code, lesson_of, question, said, score_one

import lessonrun
from lessonrun.probe.values import describe
from lessonrun.questions.kinds.code.compare import difference
from lessonrun.settings import ROUNDING

TABLE = pd.DataFrame({"a": [1, 2], "b": ["x", None]})


class EqualToAll:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("got", "expected", "written", "where"),
    [
        (0.1 + 0.2, 0.3, True, None),
        (1e-17, 0, True, None),
        ([0.0, 1.5], [1e-17, 1.5], False, None),
        (0, 1e-13, True, "expected 1e-13"),
        (10**12 + 1, 10**12, True, "expected 1000000000000"),
        (np.float32(0.5), 0.5, True, None),
        (Fraction(1, 4), 0.25, True, None),
        (True, 1, True, "expected a number, got True or False"),
        ("4", 4, True, "expected a number, got text"),
        (EqualToAll(), 4, True, "expected a number"),
        (float("nan"), float("nan"), True, None),
        (np.array([[1, 2], [3, 5]]), [[1, 2], [3, 4]], True, "at [1][1]: expected 4, got 5"),
        ({3, 1}, [1, 3], True, None),
        ({3, 1}, [1, 3], False, "got a set"),
        ({"b": 2, "a": 1}, {"a": 1, "b": 2}, True, None),
        (pd.Series({"a": 1}), {"a": 1}, True, None),
        (TABLE[["a"]], {"a": [1, 2]}, True, None),
        (TABLE.astype({"a": float}), TABLE, False, None),
        (TABLE.assign(a=[1, 3]), TABLE, False, "row 1, column 'a': expected 2, got 3"),
        (TABLE[["b", "a"]], TABLE, False, "expected the columns"),
        (TABLE.head(1), TABLE, False, "expected 2 rows"),
        (TABLE["a"], TABLE, False, "expected a DataFrame, got a Series"),
    ],
)
def test_values_are_compared_as_values(got, expected, written, where):
    found = difference(describe(got), describe(expected), ROUNDING, written=written)
    assert found is None if where is None else where in found


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v) | st.dictionaries(st.text(max_size=2), v), max_leaves=8
)


@given(VALUES, st.booleans())
def test_a_value_equals_itself_and_not_a_longer_one(value, written):
    assert difference(describe(value), describe(value), ROUNDING, written=written) is None
    assert difference(describe([value, 0]), describe([value]), ROUNDING, written=written)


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
