"""Warn of a rubric that is too thin for the scorer that it names."""

from collections.abc import Iterator

from lessonrun.prose.reading.descriptions import statement_in
from lessonrun.prose.scorers.lexical import MANY
from lessonrun.questions.kinds.criteria import Claim, prose_parts
from lessonrun.questions.spec import Spec


def thin_rubrics(spec: Spec) -> Iterator[str]:
    for path, part in prose_parts(spec).items():
        for claim in part.claims():
            if lack := _lack(claim, part.scorer.name):
                name = ".".join((*path, claim.id))
                yield f"{name}: too thin for the {part.scorer.name} scorer. {lack}"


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
