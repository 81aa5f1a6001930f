"""Measure what shows whether a match of words can be trusted, on a rubric with few examples.

A wrong answer often has the rubric's words, swapped about or beside a false claim. A right one
often has none of them.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from lessonrun.prose.reading.alignment import Alignment, best_alignments, weights
from lessonrun.prose.reading.lexicon import relatives
from lessonrun.prose.reading.passage import Passage, read
from lessonrun.prose.reading.vectors import echoed, nearness
from lessonrun.prose.scorers.finding import Idea


def clues(idea: Idea, answer: str) -> dict[str, float]:
    texts = [*idea.examples, *filter(None, [idea.statement])] or [idea.description]
    ways = [read(text, idea.synonyms) for text in texts]
    passage, prompt = read(answer, idea.synonyms), read(idea.prompt, idea.synonyms)
    rubric = read("\n".join(f"{text}." for text in texts), idea.synonyms)
    nearest = [one for way in ways for one in best_alignments([way], passage, prompt, 1)]
    return {
        "described": bool(idea.statement),
        "example_length": math.log1p(fmean(len(way.words) for way in ways)),
        "mean_coverage": sum(map(_coverage, nearest)) / len(ways),
        "nearness": max(nearness(passage, way, prompt) for way in ways),
        "on_topic": nearness(passage, rubric, prompt),
        "near_prompt": nearness(passage, prompt, read("")),
        "rubric_echoed": echoed(rubric, passage, prompt),
        "answer_echoed": echoed(passage, rubric, prompt),
        **_of_the_answer(passage, rubric, prompt),
        **(_of_the_match(max(nearest, key=_coverage)) if nearest else {}),
    }


def _coverage(match: Alignment) -> float:
    return (match.found - match.conflict) / (match.total + 0.5)


def _of_the_match(match: Alignment) -> dict[str, float]:
    shares = weights(match.example, match.prompt)
    places = [link.at if link and link.is_sure else None for link in match.links]
    kept = [at for at in places if at is not None]
    pairs = list(combinations(kept, 2))
    return {
        "coverage": _coverage(match),
        "exact": sum(w for w, at in zip(shares, places, strict=True) if at is not None)
        / match.total,
        "missed": max(
            (w for w, link in zip(shares, match.links, strict=True) if not link), default=0
        ),
        "conflict": match.conflict / match.total,
        "reversed": match.is_reversed,
        "equivocal": match.is_equivocal,
        "disorder": sum(one > other for one, other in pairs) / max(1, len(pairs)),
        "replaced": _weight_replaced(match, places),
    }


def _weight_replaced(match: Alignment, places: Sequence[int | None]) -> float:
    """Weigh the example's words that have a stranger in their place, beside a word that matches."""
    strangers = set(range(len(match.answer.words))) - set(places)
    replaced = 0.0
    for at, share in enumerate(weights(match.example, match.prompt)):
        beside = [(places[at + by], by) for by in (-1, 1) if 0 <= at + by < len(places)]
        if places[at] is None and any(p is not None and p - by in strangers for p, by in beside):
            replaced += share
    return replaced / match.total


def _of_the_answer(answer: Passage, rubric: Passage, prompt: Passage) -> dict[str, float]:
    own = [word for word in answer.words if word.stem not in prompt.by_stem]
    known = [word for word in own if word in rubric]
    strays = [word for word in own if word not in rubric]
    in_use = {word.clause for word in known}
    apart = Counter(word.clause for word in strays if word.clause not in in_use)
    return {
        "own": math.log1p(len(own)),
        "known": math.log1p(len({word.stem for word in known})),
        "related": math.log1p(sum(bool(relatives(w.stem).keys() & rubric.by_stem) for w in strays)),
        "strays": math.log1p(len(strays)),
        "clause_apart": math.log1p(max(apart.values(), default=0)),
        "prompted": 1 - len(own) / max(1, len(answer.words)),
        "opposite": any(-sense in rubric.by_sense for word in strays for sense in word.senses),
        "negated": any(w.negation for w in answer.words) != any(w.negation for w in rubric.words),
        "other_number": any(word.stem[0].isdigit() for word in strays),
    }
