"""How the callers of the one scoring path differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lessonrun.questions.marks import Evidence
from lessonrun.records.grade import Grade
from lessonrun.scoring.examples import Examples


@dataclass(frozen=True)
class ScoringOptions:
    every_attempt: bool = False
    """Give a result for each attempt, and not only for the one that counts."""
    discreet: bool = False
    """The feedback goes to the learner, so it must not repeat what a hidden case told the code."""
    lend_solutions: bool = False
    """Run the lesson's solution in each cell that has no answer, to try an answer by itself."""
    all_answer_cells: bool = False
    """Execute as far as the last answer cell, even if no case needs it."""
    for_markers: bool = False
    """Execute the answer cells that a person marks, so that they can see what each shows."""
    evidence: Evidence | None = None
    """What to take the learner to have done, in place of what the submission shows."""
    only: str | None = None
    """The one question to judge. It needs `evidence`, since those above it get no grade."""
    examples: Examples = field(default_factory=Examples)
    earlier: Mapping[str, Grade] | None = None
    """Grades from another run, to be used again where nothing that they depend on has changed."""
    keep_executed: bool = False
    """Execute nothing, and take the grades of executed questions from `earlier`."""
