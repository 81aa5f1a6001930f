"""Hold what a case gave against what it should give, and word the difference for a beginner."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lessonrun.probe.values import describe
from lessonrun.questions.kinds.code.case import Case, Facet
from lessonrun.questions.kinds.code.compare import Difference, compare
from lessonrun.questions.kinds.code.from_text import without_numpy
from lessonrun.records.observation import Observation
from lessonrun.settings import Tolerance

_ASSERTION = "AssertionError: "
_TELLS_LITTLE = re.compile(r"None|True|False|-?[\d.]{1,12}|no result within [\d.]{1,6} s")
_NO_RETURN = "Your function prints its result and returns nothing. Use return in place of print."


@dataclass(frozen=True)
class CaseResult:
    """One case, what it gave, and what the solution gave where that is needed."""

    case: Case
    got: Observation
    solved: Observation | None
    tolerance: Tolerance | None

    def objection(self) -> Difference | None:
        """Why the case fails. None if it passes."""
        case, got = self.case, self.got
        if case.raises:
            caught = case.raises in got.raised
            return None if caught else self._with_lines(f"Expected {case.raises}, got {got.shown}")
        if got.outcome != "value":
            advice = ". Look for a loop that never ends" * (got.outcome == "timeout")
            return self._with_lines(f"It gave {got.shown}{advice}")
        if case.test:
            return self._mark_objection(case.out_of) if case.out_of else None
        if case.plot:
            found = [one for facet in case.plot if (one := self._plot_objection(facet))]
            return min(found, key=lambda one: one.unsure, default=None)
        return self._print_objection() if case.check == "prints" else self._value_objection()

    def discreet_objection(self, secrets: str) -> str:
        """Why the case fails, with at most one short number of the tested code's choosing."""
        case, shown = self.case, self.got.shown
        is_secret = shown.lstrip("-").removesuffix(".0") in re.findall(r"[\d.]+", secrets)
        is_authors = shown.startswith(_ASSERTION) and shown.removeprefix(_ASSERTION) in case.source
        if is_authors or (_TELLS_LITTLE.fullmatch(shown) and not is_secret):
            gave = shown
        elif self.got.outcome != "value":
            gave = error_class(self.got.raised)
        else:
            gave = "a plot that differs" if case.plot else "something else"
        if case.plot or case.test:
            return f"It gave {gave}."
        advice = f" {_NO_RETURN}" if self._prints_instead else ""
        return f"Expected {case.raises or self._expected}, got {gave}.{advice}"

    @property
    def _expected(self) -> str:
        if self.solved:
            return self.solved.shown
        return repr(self.case.expect) if self.case.prints is None else self.case.prints

    @property
    def _prints_instead(self) -> bool:
        return bool(self.got.printed.strip()) and not self.case.raises

    def _with_lines(self, sentence: str) -> Difference:
        return Difference("\n".join([f"{sentence.rstrip('.')}.", *self.got.lines]))

    def _mark_objection(self, out_of: float) -> Difference | None:
        """A test that ends with something other than a number has passed, like any other."""
        shown = without_numpy(self.got.shown)
        if not re.fullmatch(r"-?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)", shown):
            return None
        mark = round(float(shown), 9)
        if not 0 <= mark <= out_of:
            return Difference(f"It gave the mark {shown}, which is not from 0 to {out_of:g}.", True)
        said = f"It earned {mark:g} of {out_of:g}."
        return None if mark == round(out_of, 9) else Difference(said, credit=mark / out_of)

    def _print_objection(self) -> Difference | None:
        expected = self.solved.value if self.solved else self.case.prints
        got, wanted = _lines(str(self.got.value)), _lines(str(expected))
        if got == wanted:
            return None
        # The rest may be prompts, printed before each `input()`, or spaces.
        rest = iter(got)
        is_within = all(
            any(one.split()[-len(words) :] == words for one in rest)
            for words in filter(None, map(str.split, wanted))
        )
        both = f"Expected:\n{self._expected.rstrip()}\nGot:\n{self.got.shown}"
        return Difference(both, bool(self.case.input and wanted) and is_within)

    def _value_objection(self) -> Difference | None:
        expected = self.solved.value if self.solved else describe(self.case.expect)
        found = compare(self.got.value, expected, self.tolerance, written=not self.solved)
        if found is None:
            return None
        plainly = f"expected {self._expected}, got {self.got.shown}"
        if self._prints_instead:
            return Difference(f"{_sentence(plainly)} {_NO_RETURN}")
        if found.text == plainly or found.unsure:
            return Difference(_sentence(found.text), found.unsure)
        both = f"Expected:\n{self._expected}\nGot:\n{self.got.shown}"
        return Difference(f"{_sentence(found.text)}\n{both}")

    def _plot_objection(self, facet: Facet) -> Difference | None:
        wanted, found = self.case.plot[facet], self.got.value[facet]
        if wanted is True:
            return None if found else Difference(f"The plot has no {facet}.")
        expected = self.solved.value[facet] if self.solved and wanted is None else describe(wanted)
        where = compare(found, expected, self.tolerance, written=True)
        return where and Difference(f"The plot's {facet}: {where.text}.", where.unsure)


def error_class(names: Sequence[str]) -> str:
    """The first of these names that is one of Python's own exceptions."""
    known = (name for name in names if name.endswith("Error") and hasattr(builtins, name))
    return next(known, "an error" if names else "no result")


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in without_numpy(text).strip("\n").splitlines()]
