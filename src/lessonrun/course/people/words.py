"""Split names into words, and know the words in a file's name that are nobody's."""

import re
import unicodedata

_ABOUT_THE_WORK = re.compile(
    r"(?:h|hw|homework|lab|ps|pset|problem|set|assign(?:ment)?|proj(?:ect)?|ex(?:ercises?)?|week"
    r"|wk|lesson|quiz|exam|midterm|part|task|unit|module|sheet|notebook|nb|solutions?|answers?"
    r"|v|ver|version|rev|attempt|try|untitled|copy|group|team|section|batch|final|draft|tp|td|дз|лр)"
    r"(?:\d+[a-z]?)?|[a-z]\d\d?"
    r"|old|fall|spring|summer|winter|autumn|devoir|aufgabe|blatt|abgabe|tarea|practica|entrega"
    r"|new|fixed|late|redo|revised|updated?|corrected|latest|done|completed?|my|work|of|and"
    r"|(?:re)?submi(?:ssions?|t|tted)|uploads?|hand|in|handin|ipynb|py"
)
_WORK_IN_EAST_ASIA = re.compile("作业|作業|实验|實驗|課題|宿題|과제|숙제")
"""These are written without a space beside a name."""
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def words_of(text: str) -> tuple[str, ...]:
    """Split a text into words, without case, accents, punctuation or leading zeros."""
    text = _WORK_IN_EAST_ASIA.sub(" hw ", text)
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_LETTERS))
    bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    found = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()
    return tuple(word.lstrip("0") or "0" if word.isdecimal() else word for word in found)


def split_at_capitals(text: str) -> str:
    """Put spaces into a name that is run together, as `AshTreeHW1` is."""
    pairs = zip(f" {text}", text, strict=False)
    return "".join(
        f" {now}" if now.isupper() and not last.isupper() else now for last, now in pairs
    )


def is_about_the_work(word: str) -> bool:
    """Whether a word is one that people put in the name of any assignment, such as `hw1`."""
    return word.isdecimal() or bool(_ABOUT_THE_WORK.fullmatch(word))
