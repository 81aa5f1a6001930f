"""Warn of a rubric that is too thin for its scorer, or whose examples have come apart."""

from collections.abc import Iterator
from itertools import pairwise

from lessonrun.prose.reading.descriptions import statement_in
from lessonrun.prose.scorers.lexical import MANY
from lessonrun.questions.kinds.criteria import Claim, prose_parts
from lessonrun.questions.spec import Spec


def rubric_warnings(spec: Spec) -> Iterator[str]:
    for path, part in prose_parts(spec).items():
        for claim in part.claims():
            name = ".".join((*path, claim.id))
            if lack := _lack(claim, part.scorer.name):
                yield f"{name}: too thin for the {part.scorer.name} scorer. {lack}"
            for both in sorted({*claim.mentions} & {*claim.rivals}):
                yield f"{name}: {both!r} is in both mentions and rivals. Take it out of one."
            for one in (one for one in (claim.mentions, claim.rivals) if len(one) == 1):
                if ", " in one[0]:
                    yield f"{name}: {one[0]!r} is one phrase. For several, write [{one[0]}]."
            for first, rest in (*pairwise(claim.examples), *pairwise(claim.counter_examples)):
                if _is_one_sentence(first, rest):
                    yield (
                        f"{name}: “{first}” and “{rest}” count as two examples. If they are one, "
                        "put it in quotes, since a comma between brackets starts another."
                    )


def _is_one_sentence(first: str, rest: str) -> bool:
    return first[0].isupper() and first[-1] not in ".!?" and rest[0].islower()


def _lack(claim: Claim, scorer: str) -> str | None:
    has_another_way = claim.need == "any" and (claim.mentions or claim.figures)
    if not claim.has_idea or claim.draws_on or has_another_way:
        return None
    count = len(claim.examples)
    if scorer == "default" and count < MANY:
        return (
            f"With {count or 'no'} example{'s' * (count != 1)} it will leave most answers for you "
            f"to read. Give {MANY} or more (a dozen is better), or use the semantic scorer."
        )
    if scorer == "semantic" and not (count or statement_in(claim.description)):
        return (
            "Its description does not say what the point is, so every answer will be left for you "
            "to read. Write it as “Explains that…”, or give an example."
        )
    return None
