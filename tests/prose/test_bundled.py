"""Habits of learners that the bundled lessons must read rightly. The answers are model-written."""

import pytest
from support import LESSONS

import lessonrun
from lessonrun.questions.judging import judge_answer
from lessonrun.questions.kinds.roleplay.conversation import Conversation
from lessonrun.questions.marks import Evidence

CLUB, DETECTOR = (
    lessonrun.load_lesson(LESSONS / f"{name}.ipynb").questions
    for name in ("club-sponsorship", "detector-safety")
)


def test_the_segment_that_is_chosen_counts():
    figures = "Asia-Pacific has the most fans, and an engagement of 80.2."
    spec = CLUB["target_segment"].spec
    marks = [spec.mark(f"{lead}{figures}", Evidence()) for lead in ("", "Europe, since ", "MENA. ")]
    assert [(mark.passed, mark.doubtful) for mark in marks] == [
        (True, False),
        *[(False, False)] * 2,
    ]


@pytest.mark.parametrize(
    "false_positive",
    [
        "A predicted box with no matching real object.",
        "A detection that does not match any real object.",
        "A prediction left unmatched by any ground truth.",
        "When the system sees a pedestrian who is not really there.",
    ],
)
def test_a_false_positive_is_no_false_negative(false_positive):
    part = DETECTOR["iou_classify"].spec.parts["falseNegativeDefinition"]
    assert not part.mark(false_positive, Evidence()).passed


def test_a_chain_is_for_the_learners_own_red_band():
    triage, chains = DETECTOR["failure_triage"], DETECTOR["sotif_chains"]
    rated = judge_answer(triage, triage.spec.answer_from(triage.spec.samples.right[0]), Evidence())
    answer = chains.spec.samples.right[0]
    green = {
        "rows": [answer["rows"][0], answer["rows"][1] | {"failureMode": "Clear-daylight car miss"}]
    }
    evidence = Evidence(results={"failure_triage": rated})
    assert [judge_answer(chains, one, evidence).points for one in (answer, green)] == [4, 3]
    assert judge_answer(chains, green, Evidence()).needs_review


def test_a_summary_may_open_with_a_general_sentence():
    summary = (
        "Here is the half-season update on the ElectraX partnership. Impressions beat the target, "
        "at 141%. Content reach fell short, at 60%. We will publish a player video every week."
    )
    assert CLUB["board_summary"].spec.mark(summary, Evidence()).passed


@pytest.mark.parametrize(
    ("said", "moves", "offer"),
    [
        ("What do you need it to deliver?", {"interests"}, None),
        ("Help me understand what you are hoping for.", {"interests"}, None),
        ("Would you like a coffee?", set(), None),
        ("I'm not going to cut the price.", set(), None),
        ("Matching their price isn't something I'm willing to do.", set(), None),
        ("Fine, I will cut the price.", {"discount"}, None),
        ("I propose €9m over three years.", set(), 3),
        ("The training kit is €1.2m and the LED boards are €0.8m.", {"package"}, None),
    ],
)
def test_a_turn_of_the_negotiation(said, moves, offer):
    talk = Conversation(CLUB["negotiation"].spec, Evidence())
    talk.hear(said)
    assert (set(talk.made), talk.offer) == (moves, offer)
