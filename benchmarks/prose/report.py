"""Report on a local scorer, with the weights that ship, on answers that it was not fitted on.

python benchmarks/prose/report.py [default|semantic]
"""

import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from corpus import Labelled, load, print_table, verdict

from lessonrun.prose.reading import english
from lessonrun.prose.scorers.finding import Idea

VERB = re.compile(r"\b(is|are|was|were|will|would|can|should|does|do|has|have)\b( not\b)?")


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


def main(name: str) -> None:
    train, test = load("train"), load("unseen-answers")
    verdict(train[0], name)
    started = time.perf_counter()
    results = [verdict(row, name) for row in test]
    milliseconds = (time.perf_counter() - started) * 1000 / len(test)
    print_table(f"{name}: unseen answers, {milliseconds:.1f} ms each", test, results)

    marks = defaultdict(list)
    for row in random.Random(0).sample(train, len(train)):
        marks[row.question].append((row.answer, row.correct))
    for label, most in (("5", 5), ("all", None)):
        rows = [
            replace(r, idea=replace(r.idea, marked=tuple(marks[r.question][:most]))) for r in test
        ]
        print_table(f"{name}: with {label} marked answers", rows, [verdict(r, name) for r in rows])

    rng = random.Random(0)
    outcomes = defaultdict(list)
    for idea in dict.fromkeys(row.idea for row in train):
        for kind, answer in gamed(idea, rng):
            outcomes[kind].append(verdict(Labelled("", "", idea, answer, False), name))
    print(f"\n{name}: gamed answers\n{'':28} answers  passed  passed unflagged")
    for kind, own in outcomes.items():
        passed = sum(result.passed for result in own) / len(own)
        unflagged = sum(result.passed and not result.needs_review for result in own) / len(own)
        print(f"{kind:28} {len(own):7}  {passed:6.0%}  {unflagged:6.0%}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "default")
