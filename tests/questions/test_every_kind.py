import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, lesson_with, read_json, score_one

import lessonrun
from examples import EXAMPLES
from lessonrun.questions.registry import kind_names

every_kind = pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
RESULT_SCHEMA = read_json(ROOT / "docs/schemas/result.schema.json")


def test_every_kind_has_an_example():
    assert sorted([*EXAMPLES, "manual"]) == sorted(kind_names())


def test_a_manual_answer_has_no_points_until_a_person_gives_them():
    waiting, blank = (score_one({"kind": "manual"}, value) for value in ("Because.", " "))
    assert (waiting.points, waiting.passed, waiting.needs_review) == (None, False, True)
    assert (blank.status, blank.points, blank.needs_review) == ("unanswered", 0, False)
    assert score_one({"kind": "manual"}, ["not", "text"]).status == "unreadable"
    assert score_one({"kind": "manual", "task": True}, None).needs_review


@every_kind
@pytest.mark.parametrize(
    ("which", "status", "points", "attempt"),
    [("right", "correct", 3, 1), ("wrong", "wrong", 0, 1), ("malformed", "unreadable", 0, 0)],
)
def test_right_wrong_and_malformed(example, which, status, points, attempt):
    result = score_one(example.spec | {"points": 3}, getattr(example, which))
    assert (result.status, result.points, result.attempt) == (status, points, attempt)
    assert result.passed == (which == "right")
    assert result.ai_feedback
    jsonschema.validate(result.to_json(), RESULT_SCHEMA)


@every_kind
@pytest.mark.parametrize("blank", [None, "", " \n", [], {}])
def test_blank(example, blank):
    result = score_one(example.spec, blank)
    assert (result.status, result.points, result.attempt) == ("unanswered", 0, 0)


@every_kind
def test_a_forged_verdict_is_computed_again(example):
    lesson = lesson_with(example.spec)
    honest = score_one(example.spec, example.wrong).to_json()
    forged = honest | {
        "passed": True,
        "status": "correct",
        "points": 9,
        "aiScore": 100,
        "attempt": 7,
    }
    forged |= dict.fromkeys(lesson.questions["q"].spec.facts, "forged")
    (result,) = lessonrun.score(lesson, [forged | {"note": "kept"}], sandbox=False)
    assert result.to_json() == honest | {"note": "kept"}


def words_in(value):
    return json.dumps(value).replace('"', "|").split("|")[1::2]


@pytest.mark.parametrize("kind", sorted(EXAMPLES.keys() - {"code"}))
def test_no_answer_breaks_a_scorer(kind):
    example = EXAMPLES[kind]
    lesson = lesson_with(example.spec)
    spec = lesson.questions["q"].spec
    words = st.sampled_from(["x", *words_in(example.right)])
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | words

    @given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(words, inner)))
    def holds(value):
        (result,) = lessonrun.score(lesson, [{"checkpointId": "q", **spec.answer_from(value)}])
        assert result.status != "broken", result.ai_feedback
        assert 0 <= result.points <= result.max_points
        assert result.passed == (result.status == "correct")

    holds()
