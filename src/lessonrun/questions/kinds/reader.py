"""Look for a rubric's criteria, or a role-play's moves, in one text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from lessonrun.prose.judge import (
    all_of,
    any_of,
    find_choice,
    find_figures,
    find_idea,
    find_mention,
)
from lessonrun.prose.reading.gaming import Screened
from lessonrun.prose.reading.passage import read, split_sentences
from lessonrun.prose.scorers.finding import Finding, Idea, Marked, ScorerUnavailable
from lessonrun.prose.scorers.settings import scorer_for
from lessonrun.questions.kinds.criteria import Claim, Criterion, Prose
from lessonrun.questions.marks import Broken, Evidence, Mark

_OPENING_WORDS = 8
"""A text's opening is its first sentence, and more until it has this many words that count."""


@dataclass(frozen=True)
class Reader:
    """Looks for claims in one screened text."""

    spec: Prose
    screened: Screened
    evidence: Evidence
    prompt: str
    marked: Mapping[str, Marked] = field(default_factory=dict)
    """By criterion, the answers that an instructor has marked."""

    def find(self, claim: Claim, part: str | None = None) -> Finding:
        """Look for a claim's idea, mentions and figures, in the text or in a `part` of it."""
        text = self.screened.text if part is None else part
        findings = []
        if claim.has_idea:
            # Marks are on whole answers, and say nothing of where in them a point is made.
            idea = self._idea(claim, self.marked.get(claim.id, ()) if part is None else ())
            try:
                findings.append(find_idea(idea, text, scorer_for(self.spec.scorer)))
            except ScorerUnavailable as error:
                raise Broken(str(error)) from error
        if claim.rivals:
            findings.append(find_choice(claim.mentions, claim.rivals, text, self.spec.synonyms))
        elif claim.mentions:
            findings.append(find_mention(claim.mentions, text, self.spec.synonyms))
        if claim.figures:
            findings.append(find_figures(claim.figures, claim.figures_needed, text))
        finding = all_of(findings) if claim.need == "all" else any_of(findings)
        is_suspect = finding.found and self.screened.suspect
        return replace(finding, doubtful=True) if is_suspect else finding

    def find_in_order(self, criteria: Sequence[Criterion]) -> dict[str, Finding]:
        """Look for each criterion, and hold it to its `leads` and `before`."""
        found = {criterion.id: self.find(criterion) for criterion in criteria}
        ordered = {name for one in criteria if one.before for name in (one.id, *one.before)}
        first = found | {c.id: self._earliest(c, found[c.id]) for c in criteria if c.id in ordered}
        for one in criteria:
            if one.leads and (first[one.id].found or first[one.id].doubtful):
                others = [finding for name, finding in first.items() if name != one.id]
                found[one.id] = self._in_the_opening(one, first[one.id], others)
            if found[one.id].found and one.before:
                found[one.id] = _ahead_of(
                    [first[name] for name in one.before], first[one.id], found[one.id]
                )
        return found

    def _idea(self, claim: Claim, marked: Marked) -> Idea:
        drawn = (
            sentence.text
            for source in claim.draws_on
            for found in source.texts(self.evidence)
            for sentence in split_sentences(found)
        )
        examples = (*claim.examples, *(text for text in drawn if read(text).words))
        return Idea(
            examples,
            self.prompt,
            claim.counter_examples,
            claim.description,
            self.spec.synonyms,
            marked,
            is_whole_answer=isinstance(claim, Criterion) and not claim.absent,
            earns=claim.earns,
        )

    def _earliest(self, claim: Claim, finding: Finding) -> Finding:
        """Return where a point is first made, which need not be where it is made best."""
        while finding.found and finding.span and finding.span[0]:
            earlier = self.find(claim, self.screened.text[: finding.span[0]])
            if not earlier.found:
                break
            finding = earlier
        return finding

    def _in_the_opening(self, claim: Claim, anywhere: Finding, others: list[Finding]) -> Finding:
        """Look in the opening. One general sentence before it is a matter for a person."""
        text = self.screened.text
        end = _end_of_opening(text)
        opening = anywhere if end == len(text) else self.find(claim, text[:end])
        if opening.found or not anywhere.found or not anywhere.span:
            return replace(opening, doubtful=opening.doubtful or not anywhere.found)
        start = anywhere.span[0]
        is_next = not text[end:start].strip()
        is_first_point = not any(one.found and one.span and one.span[1] <= start for one in others)
        return Finding(
            is_next and is_first_point, opening.doubtful or is_next, anywhere.span, start
        )


def criterion_mark(claim: Claim, finding: Finding, text: str, *, met: bool) -> Mark:
    """Make the `Mark` for one criterion, quoting the words that the finding rests on."""
    shown = finding.span and (finding.found or finding.doubtful)
    return Mark(
        "correct" if met else "wrong",
        doubtful=finding.doubtful,
        criterion=claim.name,
        quote=text[slice(*finding.span)].strip() if finding.span and shown else None,
        could_not_tell=finding.doubtful,
    )


def _ahead_of(others: Sequence[Finding], first: Finding, best: Finding) -> Finding:
    """Return the `best` finding of a point, or a miss if it is `first` made after any of these."""
    ahead = [other for other in others if other.found and other.position < first.position]
    if not ahead:
        return best
    is_sure = any(not other.doubtful and other.span != first.span for other in ahead)
    return Finding(False, not is_sure, first.span)


def _end_of_opening(text: str) -> int:
    passage = read(text)
    if len(passage.words) <= _OPENING_WORDS:
        return len(text)
    return passage.sentences[passage.words[_OPENING_WORDS - 1].sentence].span[1]
