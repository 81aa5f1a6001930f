import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LESSONS, said

import lessonrun
from lessonrun.questions.kinds.roleplay.conversation import Conversation
from lessonrun.questions.marks import Evidence

LESSON = lessonrun.load_lesson(LESSONS / "club-sponsorship.ipynb")
SPEC = LESSON.questions["negotiation"].spec
ASK = "What would success look like for you?"
EVIDENCE = "Our fans in Asia are more engaged than any others."
TRADE = "If you sign for three years, we can add more."
DISCOUNT = "We could lower the price for you."


def play(*turns, ended="turns", **extra):
    answer = {"checkpointId": "negotiation", "transcript": list(turns), "endedReason": ended}
    return lessonrun.score(LESSON, [answer | extra])[0]


def test_a_good_negotiator_closes_and_is_debriefed():
    result = play(ASK, EVIDENCE, TRADE, "The fee is €3m a year.")
    assert (result.passed, result.fields["endedReason"]) == (True, "deal")
    assert (result.fields["finalSentiment"], result.fields["finalOffer"]) == (82, 3)
    for expected in ("€2.6m to €3.2m was possible", f"You said: “{TRADE}”", "Proof of results"):
        assert expected in said(result)


@pytest.mark.parametrize(
    "turns",
    [
        [DISCOUNT, "I can go lower, to €2.8m.", "Have a discount: €2.6m."],
        [f"{EVIDENCE} {TRADE} It is €2.9m."] * 8,
        [f"{EVIDENCE} {TRADE} It is €2.{n}m." for n in (9, 8, 7)],
        [ASK, EVIDENCE, TRADE, "The fee is €4m a year."],
        [ASK, EVIDENCE, TRADE, "The fee is €2m a year."],
        [ASK, EVIDENCE, TRADE],
        ["fans, Asia, engaged, data, KPIs, trade, guarantee, exclusivity", "It is €2.9m."],
    ],
)
def test_what_does_not_close_whatever_the_answer_claims(turns):
    result = play(*turns, ended="deal", dealSecured=True, finalSentiment=100)
    assert (result.passed, result.fields["dealSecured"]) == (False, False)
    assert result.fields["endedReason"] != "deal"
    assert "3.2" not in said(result)


def test_a_discount_costs_sentiment_unless_it_is_traded():
    assert play(DISCOUNT).fields["finalSentiment"] == 40
    assert play(f"{DISCOUNT} In return we want a longer term.").fields["finalSentiment"] == 62


def test_her_counter_offer_can_be_accepted():
    result = play(ASK, EVIDENCE, TRADE, "It is €4m.", "Then €3.6m.", "Agreed.")
    assert (result.passed, result.fields["finalOffer"]) == (True, 2.7)


def test_she_walks_away_from_threats():
    result = play("Take it or leave it.", "You are wasting my time.", ASK, ended=None)
    assert (result.status, result.fields["endedReason"]) == ("wrong", "walk-away")


def test_a_broken_connection_costs_nothing_and_resumes():
    broken = f"[Maria]: Well?\n[Me]: {EVIDENCE}\n[Maria]: Go on.\n[Me]: {DISCOUNT}\n[Maria]: Hello?"
    result = play(transcript=broken, ended="connection")
    assert (result.status, result.attempt, result.fields["finalSentiment"]) == ("incomplete", 0, 62)
    resumed = f"{broken}\nFinal Sentiment: 62 (ended: connection)\n[Me]: {TRADE} It is €3m."
    assert play(transcript=resumed, ended=None).fields["finalSentiment"] == 74


@given(
    st.lists(st.sampled_from([ASK, EVIDENCE, TRADE, DISCOUNT, "Hm.", "€5m.", "€1m."]), max_size=8)
)
def test_she_never_repeats_a_reply_and_a_replay_agrees(turns):
    talk = Conversation(SPEC, Evidence())
    replies = [talk.hear(turn).reply for turn in turns if not talk.ending]
    assert len(set(replies)) == len(replies)
    assert "{" not in "".join(replies)
    assert SPEC.replay(turns, Evidence()).exchanges == talk.exchanges
