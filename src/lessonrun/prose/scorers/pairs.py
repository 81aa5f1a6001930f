"""Choose what to ask the entailment model about an answer, and turn its replies into features."""

from dataclasses import dataclass
from statistics import fmean

from lessonrun.prose.models.embedder import Embedder
from lessonrun.prose.models.entailer import Entailer, Inference
from lessonrun.prose.reading.passage import Sentence, read
from lessonrun.prose.scorers.finding import Idea
from lessonrun.prose.scorers.lexical import alignments

_PROMPT_WORDS = 30
_ANSWER_WORDS = 100
_EXAMPLES = 2
_SUSPECTS = 3
_SAME_TOPIC = 0.45
_PLAINLY = 2
_LEAST_BASELINE = -6.0
_DISCOUNT = 0.6
"""How much of what the prompt alone entails is taken off what the answer entails."""


@dataclass(frozen=True)
class Inferred:
    """What the model makes of one way of putting the idea."""

    claim: str
    inference: Inference
    baseline: float
    """The log-odds that the claim follows from the prompt alone."""

    @property
    def gain(self) -> float:
        return self.inference.entails - _DISCOUNT * self.baseline


@dataclass(frozen=True)
class Inquiry:
    """Asks whether an answer entails an idea, and whether the idea contradicts the answer."""

    embedder: Embedder
    entailer: Entailer
    idea: Idea
    answer: str

    def examples(self) -> list[str]:
        """Return the examples that are worth the model's time: nearest in words, and in meaning."""
        examples = self.idea.examples
        if len(examples) <= _EXAMPLES:
            return list(examples)
        by_words = (one.example.text for one in alignments(self.idea, self.answer))
        nearest = [text for text in by_words if text in examples][:1]
        nearest += sorted(examples, key=lambda example: -self._nearest(example)[0])
        return list(dict.fromkeys(nearest))[:_EXAMPLES]

    def claims(self) -> list[str]:
        stated = [self.idea.statement] if self.idea.statement else []
        return [*stated, *self.examples()] or [self.idea.description]

    def infer(self, claims: list[str]) -> tuple[list[Inferred], Inference | None]:
        """Infer each claim from the answer and, if it should be all about the idea, the reverse."""
        said = self._said(claims)
        # An answer leans on its question: `Because it is lighter.`
        asked = " ".join(self.idea.prompt.split()[-_PROMPT_WORDS:])
        pairs = [(f"{asked} {said}".strip(), claim) for claim in claims]
        if self.idea.is_whole_answer:
            pairs.append((self.idea.statement or " ".join(map(_as_sentence, claims)), said))
        found = self.entailer.weigh(pairs)
        baselines = [self._baseline(asked, claim) for claim in claims]
        inferred = list(map(Inferred, claims, found, baselines))
        return inferred, found[-1] if self.idea.is_whole_answer else None

    def has_a_sentence_against(self, claim: str) -> bool:
        """Whether one sentence contradicts the claim. Beside one that states it, that is missed."""
        sentences = [one.text for one in read(self.answer).sentences]
        if len(sentences) < 2:
            return False
        rows = sorted(
            ((self.embedder.likeness(one, claim), one) for one in sentences), reverse=True
        )
        pairs = [(claim, one) for likeness, one in rows[:_SUSPECTS] if likeness >= _SAME_TOPIC]
        return any(one.contradicts > _PLAINLY for one in self.entailer.weigh(pairs))

    def sentence_for(self, claim: str) -> Sentence:
        """Return the answer's sentence that comes nearest to the claim."""
        sentences = read(self.answer).sentences
        return sentences[0] if len(sentences) == 1 else self._nearest(claim)[1]

    def _nearest(self, claim: str) -> tuple[float, Sentence]:
        sentences = read(self.answer).sentences
        rows = ((self.embedder.likeness(one.text, claim), one) for one in sentences)
        return max(rows, key=lambda row: row[0])

    def _said(self, claims: list[str]) -> str:
        """Return the answer or, if it is long, its sentences that bear most on the claims."""
        kept = list(read(self.answer).sentences)
        if len(self.answer.split()) > _ANSWER_WORDS:
            kept.sort(key=lambda one: -max(self.embedder.likeness(one.text, c) for c in claims))
            while kept[1:] and sum(len(one.text.split()) for one in kept) > _ANSWER_WORDS:
                kept.pop()
            kept.sort(key=lambda one: one.start)
        return " ".join(word for one in kept for word in one.text.split())

    def _baseline(self, asked: str, claim: str) -> float:
        alone = self.entailer.weigh([(asked, claim)])[0].entails if asked else _LEAST_BASELINE
        return max(alone, _LEAST_BASELINE)


def features_of(inferred: list[Inferred], reverse: Inference | None) -> dict[str, float]:
    gains = [one.gain for one in inferred]
    forward = {
        "best": max(gains),
        "mean": fmean(gains),
        "baseline": fmean(one.baseline for one in inferred),
        "denies": max(0, *(one.inference.contradicts for one in inferred)),
    }
    if reverse is None:
        return forward
    return forward | {
        "follows": reverse.entails,
        "conflict": reverse.contradicts,
        "false": max(0, reverse.contradicts),
    }


def _as_sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
