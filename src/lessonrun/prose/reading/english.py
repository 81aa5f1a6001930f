"""The closed word classes of English that the default scorer relies on."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GLUE = _words("a an the and or also plus")
"""Words that can string keywords together without relating them."""

STRUCTURE = _words(
    """
    am is are was were be been being do does did done has have had having can could may might
    shall should will would ca wo 's 're 've 'll 'd 'm
    i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
    myself ourselves yourself itself themselves this that these those there here
    who whom whose which what when where why how whether
    of to in on at by for from with into onto about as through across per via upon between among
    during versus vs toward towards around out up down off
    but so if then than because since while whereas although though however yet until unless
    therefore thus hence either both each every any some all such
    very just too still even really quite actually simply already again
    """
)

NEGATORS = _words(
    "not n't no never none nobody nothing neither nor without cannot hardly barely unable lack "
    "lacks lacking avoid"
)

CLAUSE_OPENERS = _words(
    "but because since while whereas although though however yet so if unless until when which "
    "than therefore thus hence then"
)

FUTURE = _words("going gonna")
"""Words that may only mean `will`."""

SUBJECTS = _words("i we you he she it they there")
"""After `and`, one of these opens a new clause."""

NEGATING_PHRASES = (
    "rather than",
    "instead of",
    "fail to",
    "fails to",
    "failed to",
    "failing to",
    "failure to",
)
NOT_NEGATING = ("not only", "not just", "no doubt", "no matter", "no wonder", "nothing but")

_UNTRUE = (
    r"(?:(?:not|n't|never) (?:\w+ )?(?:true|correct|right|the case)"
    r"|(?:false|untrue|wrong|incorrect|a myth|a lie|nonsense|a misconception))"
)
DENIAL = (
    rf"\b(?:it|this|that|following)(?: is|'s| was)? ?(?:\w+ly )?{_UNTRUE}(?: that| to say|:)"
    r"|\bi (?:do not|don't) (?:think|believe|agree)\b|\bi (?:disagree|deny|doubt) that\b"
)
"""Matches words that deny the claim after them, such as `it is not true that`."""
RETRACTION = (
    rf"(?:^|\b(?:which|but|and) |[,:;-] ?)(?:that|this|which)(?: is|'s| was)? ?(?:\w+ly )?"
    rf"{_UNTRUE}\W*$"
    r"|\bis (?:not true|false|untrue|a myth)\W*$"
)
"""Matches words that deny the claim before them, such as `which is false`."""

ABBREVIATIONS = _words("e.g i.e vs etc approx mr mrs ms dr no fig cf")
