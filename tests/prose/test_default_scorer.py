import pytest
from hypothesis import given
from hypothesis import strategies as st
from rubrics import GAMED, PARAPHRASES, RUBRIC, rubric
from support import score_one

from lessonrun.prose.reading.passage import read


@pytest.mark.parametrize("answer", PARAPHRASES)
def test_the_idea_is_found_in_other_words(answer):
    result = score_one(RUBRIC, answer)
    assert result.passed
    assert result.criteria[0].evidence in answer


@pytest.mark.parametrize("answer", GAMED.values(), ids=GAMED)
def test_gamed_answers_are_refused(answer):
    assert not score_one(RUBRIC, answer).passed


@pytest.mark.parametrize(
    ("example", "answer", "passed"),
    [
        ("The wires are not connected.", "The two wires are separated.", True),
        ("The wires are not connected.", "The wires are connected.", False),
        ("The wires are connected.", "The wires arent connected.", False),
        ("The pitch gets higher.", "The pitch gets lower.", False),
        ("The pitch gets higher.", "The pitch gets higher, not lower.", True),
        ("The pitch gets higher.", "It is not a drum, so the pitch gets higher.", True),
        ("The pitch gets higher.", "Not only does the pitch get higher, it is louder.", True),
        ("The pitch gets higher.", "I don't think the pitch gets higher.", False),
        ("The pitch gets higher.", "Some say the pitch gets higher. That is false.", False),
        ("Iron is denser than wood.", "Wood is denser than iron.", False),
        ("Iron is denser than wood.", "IRON IS DENSER THAN WOOD", True),
        ("red, green, blue and violet", "Blue, violet, red and green.", True),
        ("Photosynthesis", "photosinthesis", True),
    ],
)
def test_negation_opposites_and_slips(example, answer, passed):
    assert score_one(rubric(examples=example), answer).passed == passed


def test_the_evidence_is_the_sentence_that_says_it():
    answer = "I read about this.  Salt makes water freeze at a lower point! Drivers like that."
    (criterion,) = score_one(RUBRIC, answer).criteria
    assert criterion.evidence == "Salt makes water freeze at a lower point!"


def test_doubt_asks_for_a_review_and_certainty_does_not():
    answers = [RUBRIC["criteria"][0]["examples"][0], "The water changes.", "Lorries are orange."]
    results = [score_one(RUBRIC, answer) for answer in answers]
    assert [result.criteria[0].verdict for result in results] == ["met", "doubtful", "not-met"]
    assert [result.needs_review for result in results] == [False, True, False]


@pytest.mark.parametrize(
    "answer", ["The milk is shared among more sales.", "Is the rent shared among more sales?"]
)
def test_a_swapped_word_or_a_question_is_never_a_sure_pass(answer):
    assert score_one(rubric(examples="The rent is shared among more sales."), answer).needs_review


def test_a_terse_sentence_is_not_failed_unseen_as_a_list():
    assert score_one(RUBRIC, "Salt lowers the freezing point.").passed
    assert score_one(RUBRIC, "salt lowers freezing point").needs_review


def test_a_lessons_synonyms_count():
    spec = rubric(examples="The mutex is held.")
    assert not score_one(spec, "The latch is still claimed.").passed
    synonyms = [["mutex", "latch"], ["held", "claimed"]]
    assert score_one(spec | {"synonyms": synonyms}, "The latch is still claimed.").passed


def test_marked_answers_teach_wording_that_the_examples_lack():
    marked = [
        {"answer": "Brine stays liquid when it is below zero.", "passed": True},
        {"answer": "Brine is liquid even below zero degrees.", "passed": True},
        {"answer": "It gives the tyres more grip.", "passed": False},
    ]
    answer = "Because brine stays liquid below zero degrees."
    assert not score_one(RUBRIC, answer).passed
    assert score_one(RUBRIC | {"marked": marked}, answer).passed
    assert not score_one(RUBRIC | {"marked": marked}, "It gives the car's tyres grip.").passed


WORDS = st.sampled_from(
    ["salt", "Water", "not", "lower", "the", "and", "freezing", "3.5", "n't", "than", *",.\nAé中-("]
)


@given(st.lists(WORDS, max_size=25).map(" ".join) | st.text(max_size=30))
def test_any_text_is_judged_and_any_evidence_is_the_learners_own(answer):
    spec = rubric(
        examples=RUBRIC["criteria"][0]["examples"], mentions="salt", figures=3.5, need="any"
    )
    result = score_one(spec, answer)
    assert result.status != "broken", result.ai_feedback
    assert all(criterion.evidence in answer for criterion in result.criteria if criterion.evidence)
    assert all(answer[slice(*one.span)] == one.text for one in read(answer).sentences)
