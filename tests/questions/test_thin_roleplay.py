"""A role-play as it is first written, with two examples for each move."""

import pytest
from support import question, score_one

SERVICED, TRIAL = "It was serviced last month.", "You can take it for a ride."
SPEC = {
    "kind": "roleplay",
    "prompt": "Sell your bicycle.",
    "persona": {"name": "Buyer", "description": "A careful commuter."},
    "opening": "Why this one?",
    "turns": 3,
    "moves": [
        {"id": name, "sentiment": 10, "examples": examples, "replies": "Good."}
        for name, examples in {
            "serviced": [SERVICED, "The brakes are new."],
            "trial": [TRIAL, "Try it before you decide."],
        }.items()
    ],
    "offers": {"unit": "$", "zone": [150, 200]},
}


def play(*turns):
    result = score_one(SPEC, [*turns, "Well?"])
    return result.passed, result.needs_review


@pytest.mark.parametrize("price", ["It is $180.", "180 bucks.", "$180. A new one costs $600."])
def test_the_examples_and_a_fair_price_are_a_sure_deal(price):
    assert play(f"{SERVICED} It lives indoors, under a warm blanket.", f"{TRIAL} {price}") == (
        True,
        False,
    )


@pytest.mark.parametrize(
    "turns",
    [
        ("A mechanic overhauled every moving part.", "Pedal round the block. It is $180."),
        ("The new brakes have failed.", "I will take it for a ride, without you. It is $180."),
        (SERVICED, f"{TRIAL} It is $180. My uncle wanted $600."),
        (SERVICED, f"{TRIAL} It is $300. I turned down $180."),
        (SERVICED, f"{TRIAL} It is $180 plus $60 for the lock."),
        (SERVICED, f"{TRIAL} It is $220 with $40 off."),
        (SERVICED, f"{TRIAL} $200 less 10%."),
        (SERVICED, "I can take it for a ride. It is $180."),
        (SERVICED, f"{TRIAL} One seventy and it is yours."),
    ],
)
def test_what_the_examples_do_not_settle_is_left_to_a_person(turns):
    _, needs_review = play(*turns)
    assert needs_review


def test_a_price_that_cannot_work_is_a_sure_failure():
    assert play(SERVICED, f"{TRIAL} It is $600.") == (False, False)


def test_a_conversation_that_stops_early_goes_to_review(room):
    room.teach(question("bike", SPEC))
    room.submit("ash", answers=[("bike", {"transcript": [SERVICED]})])
    room.grade()
    assert "stopped before the conversation was over" in str(room.notes)
