"""The `roleplay` kind: a transcript is scored by playing it again."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from lessonrun.questions.authored import authored_texts
from lessonrun.questions.kinds.roleplay.conversation import Conversation
from lessonrun.questions.kinds.roleplay.scenario import Ending, Scenario
from lessonrun.questions.kinds.roleplay.transcript import learner_turns
from lessonrun.questions.marks import Evidence, Mark, note, status_of
from lessonrun.records.result import Feedback

_WITHOUT_A_DEAL = 0.5
"""The most credit for winning the persona round without closing."""


class Roleplay(Scenario):
    """A conversation with a persona, which may end in a deal."""

    default_field: ClassVar[str] = "transcript"
    facts: ClassVar[tuple[str, ...]] = ("finalSentiment", "dealSecured", "finalOffer")
    can_be_part: ClassVar[bool] = False

    kind: Literal["roleplay"]
    feedback: Literal["instant"] = "instant"
    """The persona cannot reply without the key, so this cannot be deferred."""

    def view(self) -> dict[str, Any]:
        own = self.model_dump(include={"persona", "opening", "turns"})
        return super().view() | own | {"start": self.sentiment.start}

    def idle_settings(self) -> Iterator[str]:
        plain = " ".join(text for text in authored_texts(self) if not {"`", "\\"} & {*text})
        for name in dict.fromkeys(re.findall(r"(?<![\w{}^])\{(\w+)\}", plain)):
            if name not in ("offer", "counter", "quote"):
                yield f"{{{name}}} is left as it is. Use {{offer}}, {{counter}} or {{quote}}."

    def replay(self, transcript: Any, evidence: Evidence) -> Conversation:
        """Rebuild the conversation from the learner's turns. Turns after its end are ignored."""
        broke = evidence.fields.get("endedReason") == "connection"
        conversation = Conversation(self, evidence)
        for turn in learner_turns(transcript, self.persona.name, ended_on_connection=broke):
            if not (turn.cut or conversation.ending):
                conversation.hear(turn.text)
        return conversation

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        talk = self.replay(value, evidence)
        talk.overrule(evidence.decided)
        ending = talk.ending or _claimed_ending(evidence.fields.get("endedReason"))
        facts = {
            "finalSentiment": talk.sentiment,
            "dealSecured": ending == "deal",
            "finalOffer": None if talk.offer is None else float(talk.offer),
            "endedReason": ending,
        }
        if ending in (None, "connection"):
            cause = "The connection broke." if ending else "The conversation is not over."
            resume = note("warning", "Unfinished", cause, "Nothing is lost: go on from here.")
            return Mark("incomplete", feedback=(resume,), facts=facts)
        credit = 1 if ending == "deal" else _WITHOUT_A_DEAL * self._progress(talk.sentiment)
        least, most = _sentiment_range(talk)
        if ending == "deal":
            is_guess = False
            is_doubtful = least < self.sentiment.deal or talk.may_have_misread_the_offer
        else:
            could_be_won = talk.sentiment < self.sentiment.deal <= most
            is_guess = could_be_won or talk.may_have_misread_the_offer
            is_doubtful = is_guess or self._progress(least) != self._progress(most)
        return Mark(
            status_of(ending == "deal", credit),
            credit,
            self._debrief(talk, ending),
            value=[exchange.said for exchange in talk.exchanges],
            facts=facts,
            parts={
                move.id: talk.made.get(move.id)
                or Mark("wrong", criterion=move.name, doubtful=move in talk.doubts)
                for move in self.moves
            },
            doubtful=is_doubtful,
            could_not_tell=is_guess,
            scored_by=self.scorer.scored_by,
        )

    def _progress(self, sentiment: int) -> float:
        """Return how much of the way from the start to a deal this sentiment is."""
        mood = self.sentiment
        return min(1, max(0, (sentiment - mood.start) / (mood.deal - mood.start)))

    def _debrief(self, talk: Conversation, ending: Ending) -> tuple[Feedback, ...]:
        name = self.persona.name
        mood = f"{name}'s sentiment went from {self.sentiment.start} to {talk.sentiment}."
        if ending == "deal":
            remarks = [note("success", "Deal", self._terms(talk), mood, self.explanation)]
        else:
            cause = "The talks broke down." if ending == "walk-away" else "Time ran out."
            remarks = [note("error", "No deal", cause, mood)]
            if self.offers and not (talk.offer and self.offers.allows(talk.offer)):
                price = (
                    f"{talk.amount(talk.offer)} could not work."
                    if talk.offer
                    else "You named no figure."
                )
                remarks.append(note("warning", "The offer", price))
        for move in self.moves:
            if move.id in talk.made and move.sentiment:
                quote = f"You said: “{talk.made[move.id].quote}”"
                remarks.append(
                    note("success" if move.sentiment > 0 else "warning", move.name, move.met, quote)
                )
            elif move in talk.doubts and move.earns:
                remarks.append(
                    note("warning", move.name, "I could not tell if you did this.", move.unmet)
                )
            elif move.unmet and move.earns:
                remarks.append(note("warning", move.name, move.unmet))
        if talk.repeats:
            remarks.append(
                note("warning", "Repetition", "Saying it again did not make it stronger.")
            )
        return tuple(remarks)

    def _terms(self, talk: Conversation) -> str | None:
        if not self.offers:
            return None
        low, high = map(talk.amount, self.offers.zone)
        return f"You agreed on {talk.amount(talk.offer)}; {low} to {high} was possible."


def _sentiment_range(talk: Conversation) -> tuple[int, int]:
    """Return the least and the most that the sentiment could be, given the doubtful moves."""
    swings = [
        -move.sentiment if move.id in talk.made else move.sentiment
        for move in dict.fromkeys(talk.doubts)
    ]
    down, up = sum(min(0, one) for one in swings), sum(max(0, one) for one in swings)
    return talk.sentiment + down, talk.sentiment + up


def _claimed_ending(reason: Any) -> Ending | None:
    """Return the ending that the answer claims.

    An answer can say that it stopped early. Only the replay can say that there was a deal.
    """
    if reason in ("connection", "walk-away"):
        return "connection" if reason == "connection" else "walk-away"
    return "turns" if reason else None
