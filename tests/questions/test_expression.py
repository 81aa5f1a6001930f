"""Algebra, with SymPy as the judge of what is equivalent."""

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import code, lesson_of, lesson_with, question, said, score_one

import lessonrun
from lessonrun import LessonrunError
from lessonrun.questions.kinds.expression.parse import parse
from lessonrun.questions.marks import Unreadable


def judged(key, typed, **more):
    return score_one({"kind": "expression", "answer": key} | more, typed)


@pytest.mark.parametrize(
    ("key", "typed", "more"),
    [
        ("m v^2 / 2", "½mv²", {}),
        ("m v^2 / 2", "E = 0.5*m*v**2", {}),
        ("2 pi sqrt(L/g)", "2π√(L)/√g", {"positive": True}),
        ("v_0 t + a t^2 / 2", "t(v₀ + at/2)", {}),
        ("sin(2 theta)", "2 sin(θ) cos(θ)", {}),
        ("x + 1", "(x^2 - 1)/(x - 1)", {}),
        ("exp(-t)", "1/e^t", {}),
        ("x^2/2", "x^2/2 + 7 + C", {"up_to_a_constant": True}),
        ("x^2/2", "y = x^2/2 + c", {"up_to_a_constant": True}),
        ("sec(x)^2", "dy/dx = Sec(x)^2", {}),
        ("(-1)^n", "cos(n pi)", {"whole": ["n"]}),
        ("2 pi r", "6.28 r", {"tolerance": "1%"}),
        ("(x + 1)(x + 2)", "(2 + x)(1 + x)", {"form": "factored"}),
        ("x^2 + 3x + 2", "2 + 3x + x^2", {"form": "expanded"}),
    ],
)
def test_right(key, typed, more):
    assert judged(key, typed, **more).status == "correct"


@pytest.mark.parametrize(
    ("key", "typed", "more"),
    [
        ("x^2", "2x", {}),
        ("6x(x + 2)", "3x(2x + 4)", {"form": "factored"}),
        ("4(x + 2)", "8(x/2 + 1)", {"form": "factored"}),
        ("x", "x + 1e-30", {}),
        ("x/y", "y/x", {}),
        ("abs(x)", "x", {"positive": False}),
        ("x^2/2", "x^2/2 + 7", {}),
        ("(x + 1)(x + 2)", "x^2 + 3x + 2", {"form": "factored"}),
        ("(x + 1)(x + 2)", "1(x^2 + 3x + 2)", {"form": "factored"}),
        ("x^2 + 3x + 2", "(x + 1)(x + 2)", {"form": "expanded"}),
    ],
)
def test_wrong(key, typed, more):
    assert judged(key, typed, **more).status == "wrong"


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("x", "sqrt(x^2)"),
        ("2 pi r", "6.283 r"),
        ("A exp(-k t)", "A*2.718^(-k t)"),
        ("ln|x|", "ln(x)"),
        ("x^(3/2)", "x^3/2"),
        ("-log10(c)", "-log(c)"),
        ("-log(c)", "-log10(c)"),
    ],
)
def test_what_may_be_right_goes_to_a_person(key, typed):
    result = judged(key, typed)
    assert (result.passed, result.needs_review) == (False, True)


@pytest.mark.parametrize(
    "typed",
    [
        "1/2x",
        "x^1/2",
        "(x + 1",
        "x +",
        "y",
        "x.real",
        "9^9^9^9^9",
        "(" * 40 + "x" + ")" * 40,
        "x+" * 200,
    ],
)
def test_what_cannot_be_read_costs_no_attempt(typed):
    assert judged("x", typed).status == "unreadable"


def test_nothing_that_is_typed_is_run(tmp_path):
    assert judged("x", f"open('{tmp_path}/f', 'w')").status == "unreadable"
    assert not list(tmp_path.iterdir())


def test_a_mistake_is_known_in_any_form():
    mistakes = [{"value": "x^2 + 1", "feedback": "The middle term.", "credit": 0.5}]
    result = judged("(x + 1)^2", "1 + x x", mistakes=mistakes)
    assert (result.points, "middle term" in said(result)) == (0.5, True)


def test_a_negative_value_of_a_variant_stays_whole():
    yaml = "kind: expression\nprompt: Expand.\nanswer: x^2 + 2 {{ b }} x + {{ b }}^2"
    lesson = lesson_of(code("%%variant\nb: [-2]"), question("q", yaml))
    assert lessonrun.score(lesson, [{"checkpointId": "q", "value": "(x - 2)^2"}])[0].passed


def test_a_key_that_could_be_read_in_two_ways_is_refused():
    with pytest.raises(LessonrunError, match="List the `variables`"):
        lesson_with({"kind": "expression", "answer": "mgh"})


X, Y = sympy.symbols("x y", real=True)
ALGEBRA = st.recursive(
    st.sampled_from([X, Y, sympy.pi, *map(sympy.Integer, (-2, 1, 3)), sympy.Rational(1, 2)]),
    lambda inner: st.one_of(
        st.builds(sympy.Add, inner, inner),
        st.builds(sympy.Mul, inner, inner),
        st.builds(lambda a, b: a / (b**2 + 1), inner, inner),
        st.builds(sympy.Pow, inner, st.sampled_from([2, 3])),
        st.builds(sympy.sin, inner),
        st.builds(sympy.cos, inner),
    ),
    max_leaves=5,
)


@settings(max_examples=60)
@given(ALGEBRA, st.sampled_from([sympy.expand, sympy.together, sympy.expand_trig]), ALGEBRA)
def test_it_agrees_with_sympy(key, rewrite, extra):
    same, other = rewrite(key), rewrite(key + extra)
    assume(max(len(str(one)) for one in (key, same, other)) < 250)
    assert judged(str(key), str(same), variables=["x", "y"]).passed
    assert judged(str(key), str(other), variables=["x", "y"]).passed == (sympy.simplify(extra) == 0)


@given(st.text("xy12.+-*/^()!|_=, eπ²√\\{}", max_size=20))
def test_any_typing_is_read_or_refused(typed):
    try:
        assert parse(typed, ["x", "y"]).latex()
    except Unreadable as error:
        assert str(error)  # noqa: PT017
