"""What an author writes to define a role-play."""

from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from lessonrun.prose.reading.offers import Period, Pricing
from lessonrun.prose.reading.speech import without_refusals
from lessonrun.prose.scorers.settings import EndpointSettings
from lessonrun.questions.computed import KeyNumber
from lessonrun.questions.kinds.criteria import Claim, Prose
from lessonrun.questions.options import require_among, require_distinct
from lessonrun.settings import Settings, Text, Texts

Ending = Literal["deal", "walk-away", "turns", "connection"]


class Persona(Settings):
    name: Text
    description: Text = ""
    """Who they are. The learner sees it, and so does a model that voices them."""


class Move(Claim):
    """Something that the learner may do. `met` and `unmet` go in the debrief."""

    sentiment: int
    """A gain counts once in a conversation; a loss counts every time."""
    replies: Texts = Field(min_length=1)
    unless: Texts = ()
    """Moves that excuse this one, when they come in the same turn."""
    accepts: bool = False
    """It takes the persona's counter-offer, if one has been made."""

    @property
    def earns(self) -> bool:
        return self.sentiment > 0

    @property
    def is_refusal(self) -> bool:
        """Whether the move may be made by declining something, as in `I will not go lower`."""
        return any(without_refusals(text) != text for text in (*self.examples, *self.mentions))


class Concern(Settings):
    """Something that the persona keeps raising until it is answered."""

    id: Text
    lines: Texts = Field(min_length=1)
    answered_by: Texts = Field(min_length=1)
    """Any one of these moves answers it."""
    required: bool = False
    """There is no deal until it is answered."""


class Sentiment(Settings):
    start: int = Field(default=50, ge=0, le=100)
    deal: int = Field(default=70, ge=0, le=100)
    """The least at which the persona will agree."""
    walk_away: int = Field(default=20, ge=0, le=100)
    repeating: int = Field(default=-5, le=0)
    """The change when the learner says the same thing again."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if not self.walk_away < self.start < self.deal:
            raise ValueError("walk_away, start and deal must rise in that order.")
        return self


class Offers(Settings):
    """Bargaining over an amount. In these lines, `{offer}` is the amount that was named."""

    unit: Text = ""
    per: Period | None = None
    """The period that a price is for. `€9m over three years` is then €3m a year."""
    items: Texts = ()
    """Parts of the deal with prices of their own. The price of one of them is not an offer."""
    zone: tuple[KeyNumber, KeyNumber]
    """The hidden range in which agreement is possible."""
    counter: KeyNumber | None = None
    """What the persona proposes, as `{counter}`, after an offer outside the zone."""
    outside: int = Field(default=-5, le=0)
    """The change of sentiment after an offer outside the zone."""
    ask: Texts = ("What figure do you have in mind?",)
    too_high: Texts = ("{offer} is too much.",)
    too_low: Texts = ("{offer} is too little.",)
    not_yet: Texts = ("{offer} might work, but I am not convinced yet.",)

    @model_validator(mode="after")
    def _check_zone(self) -> Self:
        if not 0 < self.zone[0] <= self.zone[1]:
            raise ValueError("zone: give two amounts above 0, the lower first.")
        if self.counter is not None and not self.allows(self.counter):
            raise ValueError("counter must be inside the zone.")
        return self

    @property
    def pricing(self) -> Pricing:
        return Pricing(self.unit, sum(self.zone, Decimal()) / 2, self.per, self.items)

    def allows(self, amount: Decimal) -> bool:
        return self.zone[0] <= amount <= self.zone[1]


class Endings(Settings):
    deal: Text = "Then we are agreed."
    walk_away: Text = "I do not think that we can work together. Goodbye."
    turns: Text = "We are out of time, and I am not convinced."


class Scenario(Prose):
    persona: Persona
    opening: Text
    moves: tuple[Move, ...] = Field(min_length=1)
    concerns: tuple[Concern, ...] = ()
    sentiment: Sentiment = Sentiment()
    offers: Offers | None = None
    turns: int = Field(default=8, ge=1, le=100)
    rounds: int = Field(default=2, ge=1)
    """How many turns must each bring something new before a deal. One speech cannot win."""
    otherwise: Texts = ("I am not sure what that means for me.",)
    """Replies to a turn in which no move is found. `{quote}` is the start of that turn."""
    repeated: Texts = ("You have said that already.",)
    endings: Endings = Endings()
    voice: EndpointSettings | None = None
    """A model that rewords the replies, if an endpoint is configured. It decides nothing."""

    @model_validator(mode="after")
    def _check_moves(self) -> Self:
        ids = [move.id for move in self.moves]
        require_distinct(ids, "moves")
        require_among((name for move in self.moves for name in move.unless), ids, "moves")
        require_among((name for c in self.concerns for name in c.answered_by), ids, "moves")
        best = self.sentiment.start + sum(max(0, move.sentiment) for move in self.moves)
        if best < self.sentiment.deal or self.rounds > self.turns:
            raise ValueError(
                "no conversation could reach a deal. Check sentiment, rounds and turns."
            )
        return self

    def claims(self) -> tuple[Move, ...]:
        return self.moves
