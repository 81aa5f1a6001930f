"""No digit is lost between a key, an answer, a rule and a result."""

import json
import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lesson_with, score_one

from lessonrun.lesson.question_yaml.read import load, read_question
from lessonrun.lesson.seal import seal
from lessonrun.questions.computed import Resolver
from lessonrun.questions.marks import Evidence
from lessonrun.records.cell import CellRecord
from lessonrun.settings import EXACT

LONG = "0.1234567890123456789012345678901234"


def status(value, answer, **settings):
    return score_one({"kind": "number", "answer": answer, **settings}, value).status


@given(st.integers(-(10**120), 10**120), st.sampled_from([-1, 1]))
def test_neighbouring_integers_differ(number, step):
    assert EXACT.allows(Decimal(number), Decimal(number))
    assert not EXACT.allows(Decimal(number + step), Decimal(number))


@pytest.mark.parametrize("key", [math.factorial(30), 2**200, 2**53 + 1, 10**15, 7**300])
def test_a_large_key_is_exact(key):
    given = [key, str(key), f"{key:,}", key + 1, str(key - 1), f"{key}.00001"]
    assert [status(one, key) for one in given] == ["correct"] * 3 + ["wrong"] * 3
    assert lesson_with({"kind": "number", "answer": key}).questions["q"].spec.key_answer() == key


@pytest.mark.parametrize(
    ("value", "answer", "settings", "expected"),
    [
        ("3.3", 1.1 + 2.2, {}, "correct"),
        (1.1 + 2.2, 3.3, {}, "correct"),
        (repr(1.1 + 2.2), 3.3, {}, "unreadable"),
        ("3.300000000000000000001", 3.3, {}, "wrong"),
        ("2/3", 2 / 3, {}, "correct"),
        ("2/3", 0.6667, {}, "wrong"),
        ("9876543210987.66", 9876543210987.65, {}, "wrong"),
        (float(2**70), 2**70 + 1, {}, "unreadable"),
        ("0.77", 0.7, {"tolerance": "10%"}, "correct"),
        ("-0.63", -0.7, {"tolerance": "10%"}, "correct"),
        ("0.77000000000000000001", 0.7, {"tolerance": "10%"}, "wrong"),
        (10**40 + 10**38 + 1, 10**40, {"tolerance": "1%"}, "wrong"),
        (f"{2**73} bit", 2**70, {"unit": "B"}, "correct"),
        (f"{2**73 + 8} bit", 2**70, {"unit": "B"}, "wrong"),
        ("7200.000000001 s", 2, {"unit": "h"}, "wrong"),
        ("60°", math.pi / 3, {"unit": "rad"}, "correct"),
        (f"{math.pi / 3} rad", 60, {"unit": "degrees"}, "correct"),
        ("100 °F", 37.7777777778, {"unit": "°C"}, "correct"),
    ],
)
def test_only_floats_may_be_a_hair_off(value, answer, settings, expected):
    assert status(value, answer, **settings) == expected


@pytest.mark.parametrize(
    ("answer", "printed", "right", "wrong"),
    [
        (LONG, "", LONG, LONG[:-1]),
        ("{from: c}", str(3**99), str(3**99), str(3**99 + 1)),
        ("{from: c, times: 3}", str(3**99), str(3**100), str(3**100 - 1)),
        ("{from: c, path: x}", f'{{"x": {LONG}}}', LONG, LONG[:19]),
        ("{from: c, times: 1.12}", repr(0.1 + 0.2), "0.336", "0.3360000001"),
        ("{from: c}", "1.5E+10", "15e9", "1.5"),
    ],
)
def test_a_key_keeps_its_digits_when_computed_and_sealed(answer, printed, right, wrong):
    text = f"kind: number\nprompt: Well?\nanswer: {answer}"
    record = CellRecord.model_construct(status="ok", stdout=printed, error=None, result=None)
    resolver = Resolver(lambda _: record)
    own = read_question("q", text, resolver).spec
    sealed = read_question("q", seal(resolver.resolved(load(text))), Resolver(lambda _: None)).spec
    for spec in (own, sealed):
        assert spec.judge(right, Evidence()).passed
        assert spec.judge(spec.key_answer(), Evidence()).passed
        assert not spec.judge(wrong, Evidence()).passed


ANY_NUMBER = {"kind": "number", "answer": 0, "tolerance": 1e30}


@pytest.mark.parametrize(
    ("rule", "right", "wrong"),
    [
        ("b - a == 1", (10**20, 10**20 + 1), (10**20, 10**20)),
        ("a * b == 2**64 - 1", (2**32 - 1, 2**32 + 1), (2**32, 2**32)),
        ("2**a - 1 == b", (61, 2**61 - 1), (61, 2**61)),
    ],
)
def test_rules_calculate_with_exact_integers(rule, right, wrong):
    form = {
        "kind": "form",
        "parts": {"a": ANY_NUMBER, "b": ANY_NUMBER},
        "rules": [{"id": "holds", "require": rule, "feedback": "No."}],
    }
    passed = [score_one(form, {"a": str(a), "b": str(b)}).passed for a, b in (right, wrong)]
    assert passed == [True, False]


def test_rows_tell_large_integers_apart():
    rows = {"kind": "rows", "parts": {"n": ANY_NUMBER}, "distinct": "n"}
    assert score_one(rows, [{"n": str(10**20)}, {"n": str(10**20 + 1)}]).passed
    assert not score_one(rows, [{"n": str(10**20)}, {"n": "1e20"}]).passed


@pytest.mark.parametrize(
    ("key", "shown"), [(12, "12.0"), (0.25, "0.25"), (6.02e23, "6.02e+23"), (3**50, str(3**50))]
)
def test_a_result_shows_ordinary_numbers_as_floats(key, shown):
    result = score_one({"kind": "number", "answer": key, "derived": {"read": "answer"}}, str(key))
    assert json.dumps(result.to_json()["read"]) == shown
