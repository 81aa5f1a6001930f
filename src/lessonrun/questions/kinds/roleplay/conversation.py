"""Play a role-play turn by turn. The same turns always give the same conversation."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from lessonrun.numbers.parse import show
from lessonrun.numbers.units import with_unit
from lessonrun.plain import label_key
from lessonrun.prose.reading.gaming import is_paste, screen
from lessonrun.prose.reading.offers import (
    may_spell_a_price,
    may_work_out_a_price,
    possible_offers,
    read_offer,
)
from lessonrun.prose.reading.speech import without_refusals
from lessonrun.questions.kinds.reader import Reader, criterion_mark
from lessonrun.questions.kinds.roleplay.scenario import Ending, Move, Scenario
from lessonrun.questions.marks import Evidence, Mark


@dataclass(frozen=True)
class Exchange:
    """One turn: what the learner said, the persona's reply, and the sentiment afterwards."""

    said: str
    reply: str
    sentiment: int


@dataclass
class Conversation:
    """The state of a role-play so far."""

    scenario: Scenario
    evidence: Evidence
    exchanges: list[Exchange] = field(default_factory=list)
    made: dict[str, Mark] = field(default_factory=dict)
    """The moves found so far, each with its first evidence."""
    offer: Decimal | None = None
    ending: Ending | None = None
    repeats: int = 0
    doubts: list[Move] = field(default_factory=list)
    """Moves that may or may not have been made."""
    _rounds: int = 0
    _countered: bool = False
    _spoken: set[str] = field(default_factory=set)

    @property
    def sentiment(self) -> int:
        return self.exchanges[-1].sentiment if self.exchanges else self.scenario.sentiment.start

    def hear(self, said: str) -> Exchange:
        """Play one turn: find the learner's moves and offer, update the sentiment, and reply."""
        scenario = self.scenario
        repeats = self._is_repeat(said)
        self.repeats += repeats
        moves = [] if repeats else self._new_moves(said)
        had_offer = self._has_workable_offer
        named = None if repeats else self._take_offer(said, moves)
        change = sum(move.sentiment for move in moves) + repeats * scenario.sentiment.repeating
        if scenario.offers and named is not None and not self._has_workable_offer:
            change += scenario.offers.outside
        self._rounds += any(move.earns for move in moves) or self._has_workable_offer > had_offer
        sentiment = min(100, max(0, self.sentiment + change))
        self.ending = self._ending(sentiment, change)
        reply = self._reply(said, moves, named, repeats=repeats, sentiment=sentiment)
        self.exchanges.append(Exchange(said, reply, sentiment))
        return self.exchanges[-1]

    def overrule(self, decided: Mapping[str, bool]) -> None:
        """Count the moves as a marker has decided, and end the talks as they then would have."""
        changed = [m for m in self.scenario.moves if decided.get(m.id) is (m.id not in self.made)]
        if not (changed and self.exchanges):
            return
        sentiment = self.sentiment
        for move in changed:
            step = -1 if self.made.pop(move.id, None) else 1
            if step > 0:
                self.made[move.id] = Mark("correct", criterion=move.name)
            sentiment += step * move.sentiment
            self._rounds += max(0, step * move.earns)
        self.exchanges[-1] = replace(self.exchanges[-1], sentiment=min(100, max(0, sentiment)))
        self.ending = self._ending(self.sentiment, 0) or "turns"

    def amount(self, value: Decimal | None) -> str:
        """Write an amount in the scenario's unit."""
        offers = self.scenario.offers
        return with_unit(show(value), offers.unit) if offers and value is not None else ""

    @property
    def may_have_misread_the_offer(self) -> bool:
        """Whether another reading of the learner's prices could work if this cannot, or fail."""
        offers = self.scenario.offers
        if offers is None:
            return False
        turns, works = [past.said for past in self.exchanges], self._has_workable_offer
        if not works and any(map(may_work_out_a_price, turns)):
            return True
        if self.offer is None:
            return any(map(may_spell_a_price, turns))
        priced = filter(None, (possible_offers(said, offers.pricing) for said in reversed(turns)))
        prices = next(priced, set())
        is_open = len(prices) > 1 or not works
        return is_open and any(offers.allows(price) != works for price in prices)

    def _is_repeat(self, said: str) -> bool:
        """Whether the learner has said this before. The same words with a new price are new."""
        return any(
            (label_key(said) == label_key(past.said) or is_paste(said, past.said))
            and self._read_offer(said) == self._read_offer(past.said)
            for past in self.exchanges
        )

    def _new_moves(self, said: str) -> list[Move]:
        """Find and record this turn's moves, leaving out those that change nothing."""
        scenario = self.scenario
        screened = screen(said, f"{scenario.prompt}\n{scenario.opening}", scenario.examples())
        reader = Reader(scenario, screened, self.evidence, prompt="")
        meant = without_refusals(screened.text)
        findings = {m.id: reader.find(m, None if m.is_refusal else meant) for m in scenario.moves}
        moves = []
        for move in scenario.moves:
            finding = findings[move.id]
            is_spent = move.earns and move.id in self.made
            is_idle = move.accepts and not self._countered
            if is_spent or is_idle or any(findings[name].found for name in move.unless):
                continue
            if finding.doubtful:
                self.doubts.append(move)
            elif finding.found and move.earns:
                self.doubts = [one for one in self.doubts if one != move]
            if finding.found:
                moves.append(move)
                self.made.setdefault(move.id, criterion_mark(move, finding, said, met=True))
        return moves

    def _read_offer(self, said: str, standing: Decimal | None = None) -> Decimal | None:
        offers = self.scenario.offers
        return read_offer(said, offers.pricing, standing) if offers else None

    def _take_offer(self, said: str, moves: list[Move]) -> Decimal | None:
        named = self._read_offer(said, self.offer)
        if named is None and self.scenario.offers and any(move.accepts for move in moves):
            named = self.scenario.offers.counter
        if named is not None:
            self.offer = named
        return named

    @property
    def _has_workable_offer(self) -> bool:
        offers = self.scenario.offers
        return offers is None or (self.offer is not None and offers.allows(self.offer))

    def _ending(self, sentiment: int, change: int) -> Ending | None:
        scenario = self.scenario
        if sentiment <= scenario.sentiment.walk_away:
            return "walk-away"
        is_answered = all(
            self.made.keys() & set(concern.answered_by)
            for concern in scenario.concerns
            if concern.required
        )
        is_won = sentiment >= scenario.sentiment.deal and self._rounds >= scenario.rounds
        if is_won and is_answered and self._has_workable_offer and change >= 0:
            return "deal"
        return "turns" if len(self.exchanges) + 1 >= scenario.turns else None

    def _reply(
        self, said: str, moves: list[Move], named: Decimal | None, *, repeats: bool, sentiment: int
    ) -> str:
        scenario, offers = self.scenario, self.scenario.offers
        weightiest = sorted(moves, key=lambda move: (move.sentiment >= 0, -abs(move.sentiment)))
        lines = [self._next_unspoken(line for move in weightiest for line in move.replies)]
        if repeats:
            lines = [self._next_unspoken(scenario.repeated)]
        elif not moves and named is None and not self.ending:
            lines = [self._next_unspoken(scenario.otherwise)]
        if self.ending:
            lines.append(getattr(scenario.endings, self.ending.replace("-", "_")))
        elif offers and named is not None and not offers.allows(named):
            lines.append(
                self._next_unspoken(offers.too_high if named > offers.zone[1] else offers.too_low)
            )
        else:
            if offers and named is not None:
                lines.append(self._next_unspoken(offers.not_yet))
            lines.append(self._next_unspoken(self._questions(sentiment)))
        left = scenario.turns - len(self.exchanges) - 1
        reply = " ".join(filter(None, lines)) or f"Go on. I have time for {left} more."
        self._countered |= "{counter}" in reply
        reply = reply.replace("{offer}", self.amount(self.offer))
        reply = reply.replace("{counter}", self.amount(offers.counter if offers else None))
        return reply.replace("{quote}", textwrap.shorten(said, 60, placeholder="…").rstrip(".!?"))

    def _questions(self, sentiment: int) -> list[str]:
        """What the persona still wants to hear, the most pressing first."""
        scenario = self.scenario
        open_concerns = [c for c in scenario.concerns if not self.made.keys() & set(c.answered_by)]
        lines = [line for concern in open_concerns for line in concern.lines]
        if not scenario.offers or self._has_workable_offer:
            return lines
        is_ready = sentiment >= scenario.sentiment.deal and not any(
            c.required for c in open_concerns
        )
        return [*scenario.offers.ask, *lines] if is_ready else [*lines, *scenario.offers.ask]

    def _next_unspoken(self, lines: Iterable[str]) -> str:
        """Take the first of these lines that has not been spoken yet, and note it as spoken."""
        line = next((line for line in lines if line not in self._spoken), "")
        self._spoken.add(line)
        return line
