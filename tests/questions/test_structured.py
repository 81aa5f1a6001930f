import pytest
from support import said, score_one

from examples import EXAMPLES, NUMBER, risk

SEVERAL = {"kind": "choice", "options": list("abcde"), "answer": ["a", "b"]}


@pytest.mark.parametrize(
    ("picked", "score"),
    [("ab", 100), ("baa", 100), ("a", 50), ("abc", 67), ("abcde", 0), ("cd", 0)],
)
def test_wrong_picks_cancel_right_ones(picked, score):
    assert score_one(SEVERAL, list(picked)).ai_score == score


def test_hedging_on_a_single_choice_is_unreadable():
    assert score_one(SEVERAL | {"answer": "a"}, ["a", "b"]).status == "unreadable"


def test_only_the_picked_options_feedback_is_shown():
    options = [{"text": "a", "feedback": "Because of A."}, {"text": "b", "feedback": "Not B."}]
    assert said(score_one(SEVERAL | {"options": options, "answer": "a"}, "b")) == "b: Not B."


@pytest.mark.parametrize(
    ("options", "answer", "given"),
    [
        ("[NO, SE]", "NO", "no"),
        ("[0.50, 0.75]", "0.50", 0.5),
        ("[true, false]", "true", True),
        ("[2024-01-01, 2025-01-01]", "2024-01-01", "2024-01-01"),
        ("[20–30%, 30–40%]", "20–30%", "20 - 30 %"),
    ],
)
def test_options_stay_text_whatever_they_look_like(options, answer, given):
    spec = f"kind: choice\nprompt: Which?\noptions: {options}\nanswer: {answer}"
    assert score_one(spec, given).passed


def test_case_counts_where_it_tells_options_apart():
    spec = SEVERAL | {"options": ["mW", "MW"], "answer": "MW"}
    assert [score_one(spec, pick).status for pick in ("MW", "mW", "mw")] == [
        "correct",
        "wrong",
        "unreadable",
    ]


def test_match_marks_each_row_and_counts_missing_ones():
    rows = [{"item": "Cow", "sound": "moo", "correct": False}]
    result = score_one(EXAMPLES["match"].spec, rows)
    assert (result.status, result.ai_score) == ("partial", 50)
    assert result.fields["map"] == [{"item": "Cow", "sound": "moo", "correct": True}]
    assert "baa" not in said(result)


def test_budget_score_grows_with_suitable_spending_and_overspending_never_passes():
    spec = EXAMPLES["budget"].spec
    scores = [score_one(spec, list(ids)).ai_score for ids in ("a", "aa", "ac", "b", "ab", "abc")]
    assert scores == [37, 37, 37, 74, 100, 0]
    fields = score_one(spec, ["a", "b"]).fields
    assert (fields["total"], fields["selectedNames"]) == (0.3, "Apples, Bread")


def test_a_triage_that_is_all_red_ranks_nothing():
    rows = [risk("Fire", "Rare", "High"), risk("Rain", "Often", "High")]
    result = score_one(EXAMPLES["triage"].spec, rows)
    assert (result.status, result.fields["topBandFailureModes"]) == ("partial", ["Fire", "Rain"])
    assert [row["severityBand"] for row in result.fields["triage"]] == ["red", "red"]


def test_form_parts_are_weighted_and_each_gets_one_remark():
    spec = {"kind": "form", "parts": {"a": NUMBER | {"points": 3}, "b": NUMBER}}
    result = score_one(spec, {"a": 4})
    assert (result.status, result.ai_score) == ("partial", 75)
    assert [remark.type for remark in result.ai_feedback] == ["success", "warning"]


def test_an_unreadable_part_reveals_nothing_about_the_others():
    result = score_one(EXAMPLES["form"].spec, {"a": 4, "b": "?"})
    assert [remark.type for remark in result.ai_feedback] == ["error"]


RANGE = """
    kind: form
    prompt: Give a range.
    parts:
      low: {kind: number, answer: 5, tolerance: 5}
      high: {kind: number, answer: 5, tolerance: 5}
    rules:
      - {id: ordered, require: high / low > 1, feedback: Low comes first.}
    derived:
      width: high - low
      good: which('low', 'high', 'ordered')
"""


def test_rules_and_derived_fields_see_what_was_read():
    fields = score_one(RANGE, {"low": "2,5", "high": "7", "width": 99}).fields
    assert (fields["width"], fields["good"]) == (4.5, ["low", "high", "ordered"])


@pytest.mark.parametrize("low", [9, 0])
def test_a_broken_rule_fails_the_form(low):
    result = score_one(RANGE, {"low": low, "high": 7})
    assert (result.status, result.ai_score) == ("partial", 50)
    assert "Low comes first" in said(result)


def test_a_rule_is_silent_about_a_blank_field():
    result = score_one(RANGE, {"low": 2})
    assert (result.status, result.fields["width"]) == ("partial", None)
    assert "Low comes first" not in said(result)


def test_a_faulty_expression_is_the_lessons_fault_and_no_zero():
    result = score_one(RANGE.replace("high - low", "high + 'x'"), {"low": 2, "high": 7})
    assert (result.status, result.points, result.needs_review) == ("broken", None, True)
    assert result.fields["low"] == 2


ROWS = """
    kind: form
    prompt: Name two.
    parts:
      rows:
        kind: rows
        at_least: 2
        distinct: name
        parts:
          name: {kind: choice, options: [x, y, z], answer: any, points: 0}
          size: {kind: number, answer: 4}
        derived:
          sized: passed('size')
    derived:
      names: "[row.name for row in rows]"
"""


@pytest.mark.parametrize(
    ("rows", "score"),
    [("x4 y4", 100), ("x4", 50), ("x4 x4", 50), ("x4 y5", 50), ("x4 y4 z5", 67)],
)
def test_rows(rows, score):
    given = [{"name": name, "size": size} for name, size in rows.split()]
    result = score_one(ROWS, {"rows": [*given, {"name": "", "size": None}]})
    assert (result.ai_score, result.passed) == (score, score == 100)
    assert result.fields["names"] == [row["name"] for row in given]
    assert [row["sized"] for row in result.fields["rows"]] == [row["size"] == "4" for row in given]
