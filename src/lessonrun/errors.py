"""The error that reaches users, and the wording that most of its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class LessonrunError(Exception):
    """The input or the call is unusable. The message names the file, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show only the message, without a traceback through lessonrun."""
        return [f"lessonrun: {self}"]


def suggest(word: str, choices: Iterable[str]) -> str:
    """Write a sentence that suggests the choice nearest to `word`, or else lists them all."""
    known = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(word.casefold()[:200], known, n=1, cutoff=0.7):
        return f"Did you mean {known[near[0]]!r}?"
    if not known:
        return "There is nothing to choose from."
    return f"Choose from: {', '.join(known.values())}."


def in_one_line(text: str, width: int) -> str:
    """Put a message on one line. If it is too long, its middle is left out."""
    text, half = " ".join(text.split()), width // 2
    return text if len(text) <= width else f"{text[: half - 3]} … {text[-half:]}"


def brief(value: object, width: int = 60) -> str:
    """Quote a user's value in a message, at a readable length."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"
