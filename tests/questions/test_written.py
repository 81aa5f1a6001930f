import pytest
from rubrics import PARAPHRASES, RUBRIC, rubric
from support import lesson_of, question, said, score_one

import lessonrun

SALES = {"id": "sales", "examples": "Sales rose in spring."}
COSTS = {"id": "costs", "examples": "Costs doubled in winter."}
UP, DOWN = "Our sales rose in the spring.", "Our costs doubled in the winter."
FILLER = "This report was written by the finance office for the annual general meeting of members."


def written(*criteria, **settings):
    return {"kind": "written", "criteria": criteria, **settings}


@pytest.mark.parametrize(
    ("spec", "answer", "status", "score"),
    [
        (written(SALES, COSTS), f"{UP} {DOWN}", "correct", 100),
        (written(SALES | {"weight": 3}, COSTS), UP, "partial", 75),
        (written(SALES, COSTS, pass_mark=0.5), UP, "correct", 50),
        (written(SALES, COSTS | {"required": True}, pass_mark=0.5), UP, "partial", 50),
        (written(SALES | {"before": "costs"}, COSTS), f"{DOWN} {UP}", "partial", 50),
        (written(SALES | {"before": "costs"}, COSTS), f"{UP[:-1]}, but {DOWN}", "correct", 100),
        (written(SALES | {"leads": True}), f"{UP} {FILLER}", "correct", 100),
        (written(SALES | {"leads": True}), f"{FILLER} {FILLER} {UP}", "wrong", 0),
        (written(SALES | {"leads": True}, COSTS), f"{FILLER[:-1]}: {DOWN} {UP}", "partial", 50),
        (written(SALES | {"before": "costs"}, COSTS), f"Sales rose. {DOWN} {UP}", "correct", 100),
        (written(SALES, COSTS | {"absent": True}), UP, "correct", 100),
        (written(SALES, COSTS | {"absent": True}), f"{UP} {DOWN}", "wrong", 0),
        (written(SALES, COSTS | {"absent": True}), FILLER, "wrong", 0),
        (written(SALES, words={"min": 10}), UP, "partial", 75),
        (written(SALES, words={"max": 3}), UP, "partial", 75),
        (written(SALES), "x" * 20_001, "unreadable", 0),
        (rubric(mentions="Oslo"), "It is in Oslo.", "correct", 100),
        (rubric(mentions="Oslo"), "It is not in Oslo.", "wrong", 0),
        (
            rubric(examples="Sales rose.", counter_examples="Sales tax rose."),
            "The sales tax rose.",
            "wrong",
            0,
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_rubric_settings(spec, answer, status, score):
    result = score_one(spec, answer)
    assert (result.status, result.ai_score) == (status, score)


def test_one_general_sentence_before_the_lead_is_left_to_a_person():
    result = score_one(written(SALES | {"leads": True}), f"{FILLER} {UP}")
    assert (result.passed, result.needs_review, result.criteria[0].evidence) == (True, True, UP)


def test_feedback_is_the_instructors_and_never_quotes_an_example():
    result = score_one(written(SALES | {"met": "Good."}, COSTS), UP)
    assert [(remark.type, remark.title) for remark in result.ai_feedback] == [
        ("success", "Sales"),
        ("warning", "Costs"),
    ]
    assert "Good." in said(result)
    assert "doubled" not in said(result)


def test_ticks_earn_nothing_and_disagreements_are_shown():
    answer = {"answer": UP, "selfCheck": {"sales": True, "costs": True}, "wordCount": 999}
    result = score_one(written(SALES, COSTS, self_check=True), answer)
    assert (result.ai_score, result.fields["wordCount"]) == (50, 6)
    assert result.fields["selfCheckDisagrees"] == ["costs"]
    assert "You ticked “Costs”" in said(result)


def test_one_reply_pasted_into_several_fields_counts_once():
    spec = {"kind": "form", "parts": {"a": RUBRIC, "b": RUBRIC}}
    pasted = score_one(spec, {"a": PARAPHRASES[0], "b": f"Well, {PARAPHRASES[0].lower()}"})
    assert (pasted.ai_score, "paste" in said(pasted)) == (50, True)
    assert score_one(spec, {"a": PARAPHRASES[0], "b": PARAPHRASES[1]}).passed


def test_a_criterion_draws_on_another_field():
    parts = {"claim": written(SALES), "again": rubric(draws_on={"field": "claim"})}
    spec = {"kind": "form", "parts": parts}
    assert score_one(spec, {"claim": UP, "again": "Spring saw sales grow."}).passed
    assert not score_one(spec, {"claim": UP, "again": DOWN}).passed


def test_a_criterion_draws_on_the_latest_earlier_answer():
    lesson = lesson_of(
        question("pick", {"kind": "choice", "options": ["wind farms", "coal"], "answer": "any"}),
        question("why", rubric(draws_on={"question": "pick", "field": "value"})),
    )
    why = {"checkpointId": "why", "answer": "I chose the wind farms."}
    picks = [{"checkpointId": "pick", "value": value} for value in ("wind farms", "coal")]
    assert lessonrun.score(lesson, [why])[0].status == "incomplete"
    results = lessonrun.score(lesson, [picks[0], why, picks[1], why])
    assert [result.passed for result in results[1::2]] == [True, False]
