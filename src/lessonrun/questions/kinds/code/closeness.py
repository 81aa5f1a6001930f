"""Decide whether two numbers, or two SymPy expressions, are close enough to agree."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from typing import Any

from lessonrun.questions.kinds.code.descriptions import as_fraction
from lessonrun.settings import Tolerance

_ROUNDING = Fraction("1e-9")
_LAST_DIGITS = Fraction("1e-13")
_NOISE = Fraction("1e-12")
_CENT = Fraction("0.01")
_NARROW_ROUNDING = {64: Fraction(0), 32: Fraction(16, 2**23), 16: Fraction(2, 2**10)}
_EXACT_BELOW = {32: 2**24, 16: 2**11}
_SAMPLE = re.compile(r"-?[\d.]{1,400}(e[+-]?\d{1,3})?")
_FEWEST_SAMPLES = 3


class Verdict(IntEnum):
    AGREE = 0
    UNSURE = 1
    DIFFER = 2


@dataclass(frozen=True)
class Margin:
    """What decides how far apart two numbers may be."""

    tolerance: Tolerance | None
    largest: float
    """The largest float in the expected value. Rounding leaves residue in proportion to it."""
    bits: int = 64
    """The width of the narrower side's floats."""


def judge_numbers(got: Any, expected: Any, margin: Margin) -> Verdict:
    """Decide whether two described numbers agree, allowing for the tolerance and for rounding."""
    (real, imaginary), (wanted_real, wanted_imaginary) = _parts(got), _parts(expected)
    pairs = [(real, wanted_real), (imaginary, wanted_imaginary)]
    if any((_is_nonfinite(a) or _is_nonfinite(b)) and a != b for a, b in pairs):
        return Verdict.DIFFER
    finite = [(as_fraction(a), as_fraction(b)) for a, b in pairs if not _is_nonfinite(a)]
    gap = _modulus([a - b for a, b in finite])
    size = _modulus([b for _, b in finite])
    is_exact = not any(isinstance(part, float) for pair in pairs for part in pair)
    if not gap or _is_tolerated(gap, size, margin, is_exact=is_exact):
        return Verdict.AGREE
    if is_exact or (margin.tolerance and not margin.tolerance.amount):
        return Verdict.DIFFER
    residue = _judge_residue(gap, _modulus([a for a, _ in finite]), size, margin)
    if margin.tolerance:  # A share of 0 is no margin at all.
        return residue if margin.tolerance.relative else Verdict.DIFFER
    return min(residue, _judge_rounding(gap, size, margin))


def _is_tolerated(gap: Fraction, size: Fraction, margin: Margin, *, is_exact: bool) -> bool:
    if margin.tolerance is None:
        return False
    allowed = Fraction(margin.tolerance.amount) * (size if margin.tolerance.relative else 1)
    # Binary floats such as 0.1 + 0.2 are a hair off the decimal that they stand for.
    hair = min(size / 10**14, max(_CENT / 20, size / 2**51))
    return gap <= allowed + (0 if is_exact else max(hair, size * _NARROW_ROUNDING[margin.bits]))


def _judge_rounding(gap: Fraction, size: Fraction, margin: Margin) -> Verdict:
    """Decide whether a gap is only rounding error.

    A billionth of the number is allowed, but not a whole cent if the number is small enough to hold
    cents.
    """
    if gap <= size * _NARROW_ROUNDING[margin.bits]:
        # Whole numbers that the narrow float holds exactly may well be counts.
        are_counts = gap.denominator == size.denominator == 1 and size < _EXACT_BELOW[margin.bits]
        return Verdict.UNSURE if are_counts else Verdict.AGREE
    if gap > size * _ROUNDING:
        return Verdict.DIFFER
    is_in_last_digits = gap <= size * _LAST_DIGITS
    if gap <= _CENT / 20 or (is_in_last_digits and (gap < _CENT / 2 or size > 10**13)):
        return Verdict.AGREE
    # Rounding seldom comes to a whole number of cents, and a mistake in money usually does.
    is_cents = abs(gap - round(gap / _CENT) * _CENT) <= _CENT / 20
    is_sure = is_cents and not is_in_last_digits and size < 10**13
    return Verdict.DIFFER if is_sure else Verdict.UNSURE


def _judge_residue(gap: Fraction, got: Fraction, expected: Fraction, margin: Margin) -> Verdict:
    """Decide whether a gap is only the residue that is left when terms cancel and 0 is meant."""
    largest = Fraction(margin.largest or 1)
    larger, smaller = max(got, expected), min(got, expected)
    scale = min(largest, Fraction(1))
    if gap < _NOISE * scale or larger <= _NARROW_ROUNDING[margin.bits] * scale:
        return Verdict.AGREE
    if not smaller and larger <= min(largest / 10**15, _ROUNDING):
        return Verdict.AGREE
    # With nothing to give the scale, a tiny number of many digits may be residue or the answer.
    limit = _LAST_DIGITS if smaller else _ROUNDING
    limit = max(limit, min(largest * _LAST_DIGITS, _ROUNDING * 1000))
    could_be_residue = all(
        not size or (1e-18 < size < limit and len(repr(float(size))) > 16)
        for size in (got, expected)
    )
    return Verdict.UNSURE if could_be_residue else Verdict.DIFFER


def _parts(number: Any) -> tuple[Any, Any]:
    is_complex = isinstance(number, dict) and number["type"] == "complex"
    return (number["real"], number["imag"]) if is_complex else (number, 0)


def _is_nonfinite(number: Any) -> bool:
    return isinstance(number, dict) and number["type"] == "nonfinite"


def _modulus(parts: list[Fraction]) -> Fraction:
    """Give a complex number's modulus, by a way that cannot overflow."""
    longer = max(map(abs, parts), default=Fraction(0))
    if len(parts) < 2 or not all(parts):
        return longer
    return longer * Fraction(abs(complex(parts[0] / longer, parts[1] / longer)))


def judge_expressions(got: Any, expected: Any, margin: Margin) -> Verdict:
    """Compare an expression with another, or with a number, by their values at fixed points."""
    formulas = [one for one in (got, expected) if isinstance(one, dict) and "samples" in one]
    if len(formulas) == 2 and got["text"] == expected["text"]:
        return Verdict.AGREE
    if not all(formula["samples"] for formula in formulas):
        return Verdict.UNSURE
    count = len(formulas[0]["samples"])
    is_rounded = any(_is_rounded(one) for one in (got, expected))
    verdicts = []
    for a, b in zip(_samples(got, count), _samples(expected, count), strict=True):
        if a is None or b is None:
            continue
        verdict = _judge_samples(a, b, margin, is_rounded=is_rounded)
        # Where only one is real, as with log(x**2) and 2*log(x) below 0, that may not be meant.
        verdicts.append((verdict, bool(a[1] or b[1])))
    agreed = sum(verdict is Verdict.AGREE for verdict, _ in verdicts)
    if any(v is Verdict.DIFFER and not (is_complex and agreed) for v, is_complex in verdicts):
        return Verdict.DIFFER
    # A step or a corner could lie between the points.
    is_shown = agreed == len(verdicts) >= _FEWEST_SAMPLES and all(f["smooth"] for f in formulas)
    return Verdict.AGREE if is_shown else Verdict.UNSURE


def _is_rounded(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value.get("rounded", value["type"] == "complex"))
    return isinstance(value, float)


def _samples(value: Any, count: int) -> list[list[Fraction] | None]:
    if not isinstance(value, dict) or "samples" not in value:
        parts = _parts(value)
        return [None if any(map(_is_nonfinite, parts)) else [*map(as_fraction, parts)]] * count
    return [
        [*map(Fraction, sample)] if sample and all(map(_SAMPLE.fullmatch, sample)) else None
        for sample in value["samples"]
    ]


def _judge_samples(
    got: list[Fraction], expected: list[Fraction], margin: Margin, *, is_rounded: bool
) -> Verdict:
    gap, size = _modulus([a - b for a, b in zip(got, expected, strict=True)]), _modulus(expected)
    if gap <= (size * _ROUNDING + _NOISE * (not size) if is_rounded else size / 10**24):
        return Verdict.AGREE
    if margin.tolerance is None:
        return Verdict.UNSURE if is_rounded and gap < _ROUNDING else Verdict.DIFFER
    a, b = ({"type": "complex", "real": float(x), "imag": float(y)} for x, y in (got, expected))
    # A tolerance on a coefficient says little of the whole, whose terms may grow or cancel.
    verdict = judge_numbers(a, b, replace(margin, bits=64))
    return min(verdict, Verdict.UNSURE) if is_rounded and gap < size / 10 else verdict
