"""Report on a local scorer, with the weights that ship, on answers that it was not fitted on.

python benchmarks/prose/report.py default|semantic [rubrics] [public] [marks] [gamed] [speed]
"""

import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corpus import Labelled, public, rubrics, verdict
from measures import print_table

from lessonrun.prose.reading import english
from lessonrun.prose.scorers.finding import Idea
from lessonrun.prose.scorers.marked import most_telling

VERB = re.compile(r"\b(is|are|was|were|will|would|can|should|does|do|has|have)\b( not\b)?")
SETS = ("scientsbank", "beetle")


def report(title: str, rows: list[Labelled], scorer: str) -> None:
    results = (verdict(row, scorer) for row in rows)
    print_table(f"{scorer}: {title}", rows, [(r.passed, not r.needs_review) for r in results])


def on_rubrics(scorer: str) -> None:
    rows = rubrics("held-out-general", "held-out-misconceptions")
    report("held-out questions", rows, scorer)
    alone = [replace(row, idea=replace(row.idea, examples=())) for row in rows]
    report("the same, with the description alone", alone, scorer)
    mixed = [
        verdict(replace(row, answer=f"{row.idea.examples[0].rstrip('.')}. {row.answer}"), scorer)
        for row in rubrics("held-out-misconceptions")
        if not row.correct
    ]
    unflagged = sum(result.passed and not result.needs_review for result in mixed)
    print(f"\nAn example, then a misconception: {unflagged} of {len(mixed)} passed unflagged")


def unseen_answers(scorer: str) -> list[Labelled]:
    """The semantic scorer is slow, and gets about half of them."""
    most = {"scientsbank": 2, "beetle": 5} if scorer == "semantic" else {}
    return [row for name in SETS for row in public(name, "unseen-answers", most.get(name))]


def on_public(scorer: str) -> None:
    long_answers = [] if scorer == "semantic" else public("saf", "unseen-answers")
    report("unseen answers", unseen_answers(scorer) + long_answers, scorer)


def with_marks(scorer: str) -> None:
    """The marked answers are from the training splits, or are a held-out question's other ones."""
    marks = defaultdict(list)
    for name in SETS:
        for row in public(name, "train", 5 if scorer == "semantic" else None):
            marks[row.idea].append((row.answer, row.correct))
    test = unseen_answers(scorer)

    def taught(row: Labelled, marked: list) -> Labelled:
        return replace(row, idea=replace(row.idea, marked=tuple(marked)))

    held_out, rng = rubrics("held-out-general"), random.Random(0)
    for count in (0, 1, 2, 5) if scorer == "semantic" else (0, 1, 2, 5, 10, 20, None):
        rows = [taught(row, marks[row.idea][:count]) for row in test]
        for row in held_out if count is not None and count <= 10 else ():
            others = [(r.answer, r.correct) for r in held_out if r.idea == row.idea and r != row]
            rows.append(taught(row, rng.sample(others, count)))
        report(f"with {'all' if count is None else count} marked answers", rows, scorer)
    if scorer == "default":
        asked = {
            idea: [own[at] for at in most_telling([text for text, _ in own], [1] * len(own), 5)]
            for idea, own in marks.items()
        }
        report("with the 5 that it asks for", [taught(r, asked[r.idea]) for r in test], scorer)


def gamed(idea: Idea, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Attempts to pass by the reference's words, without its claim."""
    reference = idea.examples[0]
    words = re.findall(r"[\w.]*\w", reference.lower())
    keywords = [word for word in words if word not in english.GLUE | english.STRUCTURE]
    mixed = rng.sample(keywords, len(keywords))
    yield "keywords, in order", " ".join(keywords)
    yield "keywords, shuffled", " ".join(mixed)
    yield "keywords, with commas", ", ".join(mixed)
    yield 'keywords, with "and the"', "The " + " and the ".join(keywords) + "."
    glue = ["and the", "of the", "is", "with", "in the", "and", "to"]
    yield "keywords, with random glue", " ".join(f"{word} {rng.choice(glue)}" for word in mixed)
    yield "the prompt", idea.prompt
    yield "denied", f"It is not true that {reference[0].lower()}{reference[1:]}"
    if VERB.search(reference):
        yield "negated", VERB.sub(lambda m: m[1] if m[2] else f"{m[1]} not", reference, count=1)


def on_gamed(scorer: str) -> None:
    ideas = [row.idea for name in (*SETS, "saf") for row in public(name, "train", 1)]
    rng, outcomes = random.Random(0), defaultdict(list)
    for idea in ideas:
        for kind, answer in gamed(idea, rng):
            outcomes[kind].append(verdict(Labelled("", "", idea, answer, False), scorer))
    print(f"\n{scorer}: gamed answers\n{'':28} answers  passed  passed unflagged")
    for kind, own in outcomes.items():
        passed = sum(result.passed for result in own) / len(own)
        unflagged = sum(result.passed and not result.needs_review for result in own) / len(own)
        print(f"{kind:28} {len(own):7}  {passed:6.0%}  {unflagged:6.0%}")


def speed(scorer: str) -> None:
    """Give it an empty LESSONRUN_CACHE, or it times the cache."""
    first, *rows = rubrics("two-example-rubrics")[:24]
    started = time.perf_counter()
    verdict(first, scorer)
    loaded = time.perf_counter()
    for row in rows:
        verdict(row, scorer)
    each = (time.perf_counter() - loaded) / len(rows)
    print(f"\n{scorer}: {loaded - started:.1f} s for the first criterion, then {each:.3f} s each")


PARTS = {
    "rubrics": on_rubrics,
    "public": on_public,
    "marks": with_marks,
    "gamed": on_gamed,
    "speed": speed,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part](sys.argv[1])
