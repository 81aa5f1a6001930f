"""Put a date into English, since Moodle writes it in the language of whoever downloads it."""

import re
from collections import defaultdict
from functools import cache

from lessonrun.plain import plain

_LANGUAGES = (
    "ca cs da de el es et fi fr he hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv tr uk zh"
)
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_HABITS = (
    (r"(\d{4}) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 "),
    (r"(\d+) ?[時时点시] ?(\d\d) ?[分분]?", r"\1:\2"),
    (r"(?:上午|午前|오전) ?(\d+:\d\d)", r"\1 am"),
    (r"(?:下午|午後|오후) ?(\d+:\d\d)", r"\1 pm"),
    (r"\b([ap])\. m\.", r"\1m"),
    (r"\b1er\b", "1"),
    (r"\b(?:de|del|d'|le|den|à|às|a las|alle|um|om|kl|klo|г|года|р|r)(?:\b\.?|(?<='))|[(),]", " "),
)
_WORD = re.compile(r"([^\W\d]+)\.?")


def in_english(text: str) -> str:
    """Translate a date's month, and drop its weekday and small words. The rest stays as it is."""
    weekdays, months = _names()
    text = weekdays.sub(" ", text.casefold())
    for habit, standard in _HABITS:
        text = re.sub(habit, standard, text)
    text = _WORD.sub(lambda word: months.get(word[1], word[0]), text)
    return re.sub(r"(?<=\d)\.(?= |$)", "", " ".join(text.split()))


@cache
def _names() -> tuple[re.Pattern[str], dict[str, str]]:
    """Return a pattern for weekdays, and each month's name that means one month everywhere."""
    from babel import Locale

    weekdays, months = set(), defaultdict(set)
    for locale in map(Locale, _LANGUAGES.split()):
        for context in ("format", "stand-alone"):
            weekdays |= {plain(day).casefold() for day in locale.days[context]["wide"].values()}
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    word = re.sub(r"^d[e'] ?|\.$", "", plain(name).casefold())
                    for spelling in (word, plain(name).casefold().rstrip(".")):
                        months[spelling].add(_MONTHS.split()[number - 1])
    longest_first = sorted(weekdays, key=len, reverse=True)
    pattern = re.compile(rf"(?<![a-z])(?:{'|'.join(map(re.escape, longest_first))})(?![^\W\d])")
    return pattern, {name: min(found) for name, found in months.items() if len(found) == 1}
