"""What an answer chooses, asks and refuses, and what a description asks for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rubrics import rubric
from support import said, score_one

from lessonrun.prose.reading.descriptions import statement_in
from lessonrun.prose.reading.speech import is_request, without_refusals
from lessonrun.prose.scorers.marked import most_telling

CHOICE = rubric(mentions="Oslo", rivals=["Bergen", "New York"])


@pytest.mark.parametrize(
    ("answer", "passed", "is_sure"),
    [
        ("Oslo, since Bergen is wet.", True, True),
        ("Bergen is tempting, but I would go for Oslo.", True, True),
        ("Oslo is drier than Bergen.", True, True),
        ("Not Bergen. Oslo has the port.", True, True),
        ("Bergen, since Oslo is the largest.", False, True),
        ("new york because oslo is small", False, True),
        ("Although Oslo is larger, I recommend Bergen.", False, True),
        ("Oslo is larger. But Bergen is the better fit.", False, True),
        ("It is a city by the sea.", False, False),
        ("Not Bergen. The capital has the port.", False, False),
        ("Bergen has the port.", False, True),
        ("Oslo has no rain. Bergen does.", True, False),
        ("Bergen is wet. Oslo it is.", True, True),
        ("Oslo is large. Bergen is wet.", True, False),
        ("Lima, since Oslo is cold.", True, False),
    ],
)
def test_the_choice_that_is_made_counts_and_not_the_one_that_is_mentioned(answer, passed, is_sure):
    result = score_one(CHOICE, answer)
    assert (result.passed, not result.needs_review) == (passed, is_sure)


@pytest.mark.parametrize(
    ("answer", "is_sure"), [("Go on foot.", False), ("I choose the bus.", True)]
)
def test_an_option_without_a_proper_name_may_be_chosen_in_other_words(answer, is_sure):
    result = score_one(rubric(mentions="walking", rivals=["bus", "taxi"], unmet="Wrong."), answer)
    assert (result.passed, result.could_not_tell) == (False, not is_sure)
    assert ("Wrong." in said(result)) == is_sure


@pytest.mark.parametrize(
    ("aside", "is_sure"),
    [("The salt gives off heat.", True), ("People think that the salt gives off heat.", False)],
)
def test_a_pitfall_that_is_only_entertained_is_no_sure_loss(aside, is_sure):
    spec = rubric(mentions="brine")
    spec["criteria"].append({"id": "heat", "absent": True, "examples": "The salt gives off heat."})
    result = score_one(spec, f"{aside} It turns the ice to brine.")
    assert (result.passed, result.could_not_tell) == (False, not is_sure)


def test_naming_an_option_is_no_sure_choice_if_another_may_be_there_in_other_words():
    spec = rubric(mentions="walking", rivals=["bus", "taxi"])
    assert score_one(spec, "Walking takes all day, so get a lift.").needs_review
    assert not score_one(spec, "Walking, since it is free.").needs_review


@pytest.mark.parametrize(
    "aside", ["It is not because the salt is warm.", "The salt gives off heat only in a furnace."]
)
def test_the_words_of_a_pitfall_put_to_another_use_are_no_sure_loss(aside):
    examples = ["The salt gives off heat.", "Salt is warm.", "It heats the ice.", "It warms roads."]
    spec = rubric(mentions="brine")
    spec["criteria"].append({"id": "heat", "absent": True, "examples": examples})
    result = score_one(spec, f"It turns the ice to brine. {aside}")
    assert result.passed or result.could_not_tell


def test_an_example_does_not_displace_the_description():
    spec = rubric(
        description="Says that rust needs water and oxygen.", examples="Damp air does it."
    )
    assert score_one(spec, "It is outdoors, and rust needs water and oxygen.").passed


def test_swapping_what_is_lacked_for_what_lacks_it_reverses_a_definition():
    spec = rubric(examples="An invoice with no matching payment.")
    assert score_one(spec, "Any invoice without a matching payment.").passed
    assert not score_one(spec, "A payment with no matching invoice.").passed


@pytest.mark.parametrize(
    ("description", "statement"),
    [
        ("Explains that salt melts ice", "Salt melts ice."),
        ("The answer should clearly state that it sinks.", "It sinks."),
        ("Identifies overfitting: the tree fits noise.", "The tree fits noise."),
        ("Mentions the cost.", "The cost."),
        ("States with coasts trade more.", "States with coasts trade more."),
        ("Explains why ice melts.", ""),
        ("I say what is uncertain.", ""),
        ("", ""),
    ],
)
def test_the_statement_in_a_description(description, statement):
    assert statement_in(description) == statement


def test_a_request_needs_no_question_mark():
    asking = ["Your aim?", "what do you need", "First, tell me about it.", "I'd like to know why."]
    assert all(map(is_request, asking))
    assert not any(map(is_request, ["We know what you need.", "What a club."]))


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("I won't cut the fee, but I will add a box.", ", but I will add a box."),
        ("No discount.", ""),
        ("Matching them is not something I can do.", ""),
        ("You want me to go lower, and the answer is no.", ""),
        ("I can cut the fee.", "I can cut the fee."),
    ],
)
def test_a_refusal_is_blanked_out(said, meant):
    assert without_refusals(said).strip() == meant


@given(st.text("Ino wt',.\n?bu", max_size=60))
def test_blanking_moves_nothing(text):
    pairs = zip(text, without_refusals(text), strict=True)
    assert all(after in (before, " ") for before, after in pairs)


def test_the_most_telling_answers_stand_for_the_largest_groups_not_yet_marked():
    grip = ["It gives the tyres grip.", "The tyres get more grip.", "Tyres grip on it."]
    heat = ["It heats the road.", "It heats up the road."]
    answers = ["Moose like it.", *grip, *heat]
    first, second = (answers[at] for at in most_telling(answers, [1] * 6, 2))
    assert {first in grip, second in grip} == {first in heat, second in heat} == {True, False}
    assert answers[most_telling(answers, [1, 0, 1, 1, 1, 1], 1)[0]] in heat


def test_a_denied_phrase_is_not_mentioned_by_denying_something_else():
    spec = rubric(mentions="not advise")
    assert score_one(spec, "If it rains, I would not advise it.").passed
    assert not score_one(spec, "Nothing would alter what I advise.").passed
