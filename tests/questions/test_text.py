"""Short answers in words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lesson_with, said, score_one

from lessonrun import LessonrunError

ORGANELLE = {"kind": "text", "answer": ["mitochondrion", "mitochondria"]}


@pytest.mark.parametrize(
    ("settings", "typed", "status"),
    [
        ({}, "  Mitochondria. ", "correct"),
        ({}, "mitocondria", "wrong"),
        ({"typos": 1}, "mitocondria", "correct"),
        ({"typos": 1}, "mitochnodria", "correct"),
        ({"typos": 1}, "mitokondria", "wrong"),
        ({"typos": 2}, "not mitochondria", "wrong"),
        ({"answer": "Co", "match_case": True}, "CO", "wrong"),
        ({"answer": "Cobalt", "match_case": True, "typos": 1}, "cobalt", "wrong"),
        ({"answer": "iron", "typos": 2}, "icon", "wrong"),
        ({"answer": "carbon-14", "typos": 2}, "carbon-12", "wrong"),
        ({"answer": "carbon dioxide", "typos": 1}, "carbondioxide", "correct"),
        ({"answer": "Ohm's law"}, "Ohm’s law", "correct"),
        ({"answer": [], "pattern": "colou?r"}, "Color", "correct"),
        ({"answer": [], "pattern": "colou?r"}, "discolour", "wrong"),
        ({}, " ", "unanswered"),
        ({}, "x" * 501, "unreadable"),
    ],
)
def test_verdicts(settings, typed, status):
    assert score_one(ORGANELLE | settings, typed).status == status


def test_a_named_mistake_is_no_typing_slip():
    mistake = {"value": "ethene", "feedback": "That has a double bond."}
    result = score_one(
        {"kind": "text", "answer": "ethane", "typos": 1, "mistakes": [mistake]}, "Ethene"
    )
    assert (result.status, "double bond" in said(result)) == ("wrong", True)


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("nucleus", "the nucleus"),
        ("Ampère", "Ampere"),
        ("sulfate", "sulfate ion"),
        ("H+", "[H+]"),
        ("AUG", "A U G"),
        ("E. coli", "e coli"),
        ("sulfate, sulphate", "sulfate"),
    ],
)
def test_a_near_miss_goes_to_a_person(key, typed):
    assert score_one({"kind": "text", "answer": key}, typed).needs_review


def test_a_slip_that_may_be_another_word_goes_to_a_person():
    spec = {"kind": "text", "answer": "hypertonic", "typos": 2}
    slips = "hypotonic", "hypertoxic", "hypretonic", "hypertonc"
    assert [score_one(spec, one).needs_review for one in slips] == [True, True, False, False]


def test_a_pattern_that_takes_for_ever_is_our_fault():
    assert score_one({"kind": "text", "pattern": "(a|aa)+b"}, "a" * 200).status != "correct"


@pytest.mark.parametrize(("spec", "cause"), [({}, "give `answer`"), ({"pattern": "("}, "regular")])
def test_an_unusable_key(spec, cause):
    with pytest.raises(LessonrunError, match=cause):
        lesson_with({"kind": "text"} | spec)


@given(st.text("abcdefghij", min_size=5, max_size=12), st.data())
def test_one_slip_is_forgiven_only_if_asked(word, data):
    at = data.draw(st.integers(0, len(word) - 1))
    typed = word[:at] + data.draw(st.sampled_from(["", "z", f"z{word[at]}"])) + word[at + 1 :]
    passed = [
        score_one({"kind": "text", "answer": word, "typos": typos}, typed).passed
        for typos in (0, 1)
    ]
    assert passed == [False, True]
