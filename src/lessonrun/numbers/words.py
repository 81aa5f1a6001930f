"""Read whole numbers that are written in English words."""

import re

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

SMALL = {
    **{word: value for value, word in enumerate(_BELOW_TWENTY.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
}
"""The numbers below a hundred that are one word."""
_LARGE = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 10**3}

_WORD = "|".join([*SMALL, *_LARGE, "hundred"])
_SPELT = re.compile(
    rf"(?P<minus>(?:minus|negative) )?"
    rf"(?P<words>(?:{'|'.join(SMALL)})(?:(?: and | |-)(?:{_WORD}))*)(?P<rest>$|[ %].*)",
    re.I,
)


def with_digits(text: str) -> str:
    """Write the number that `text` begins with in digits: `twenty-one days` gives `21 days`.

    Words that do not make one number, such as `one twenty`, are left as they are.
    """
    match = _SPELT.fullmatch(text)
    if match is None:
        return text
    words = re.split("[ -]", match["words"].lower())
    scale = ""
    # A lone scale stays a word, because the key may be in millions too.
    if [word for word in words if word in _LARGE] == words[-1:]:
        scale = f" {words.pop()}"
    value = 0 if words == ["zero"] else _read_whole(words)
    if value is None:
        return text
    return f"{'-' if match['minus'] else ''}{value}{scale}{match['rest']}"


def _read_whole(words: list[str]) -> int | None:
    """The positive number that all of `words` make, or None."""
    for name, size in (*_LARGE.items(), ("hundred", 100)):
        if name in words:
            at = words.index(name)
            count, rest = _read_whole(words[:at]), words[at + 1 :]
            remainder = _read_whole(rest[1:] if rest[0] == "and" else rest) if rest else 0
            if count is None or remainder is None or count >= min(size, 1000) or remainder >= size:
                return None
            return count * size + remainder
    match [SMALL.get(word, 0) for word in words]:
        case [single] if single:
            return single
        case [tens, ones] if tens >= 20 and 0 < ones < 10:
            return tens + ones
    return None
