"""Turn a criterion's description into the statement that it asks for."""

import re

_REPORTS = (
    r"(?:acknowledge|argue|choose|cite|conclude|define|describe|discuss|explain|give|include|list"
    r"|make|mention|name|note|observe|point|propose|realise|realize|recognise|recognize|recommend"
    r"|refer|say|show|state|suggest|understand)s?|identif(?:y|ies)|distinguish(?:es)?"
)
_SUBJECT = r"(?:(?:the |a good )?(?:answer|response|student|learner)s? )?(?:must |should )?"
_OPENING = re.compile(rf"{_SUBJECT}(?:\w+ly )?(?:{_REPORTS})\b(?: out| to| clear)?", re.I)
_LEAD_IN = re.compile(r"(?: \w+ly)? that |[^:]{0,60}: ")
_ONLY_ASKS = re.compile(r"(?:why|how|what|whether|which|when|where|who)\b", re.I)


def statement_in(description: str) -> str:
    """Return `Salt melts ice.` for `Explains that salt melts ice`.

    Returns "" for one that does not give the point away, such as `Explains why ice melts`.
    """
    text = " ".join(description.split())
    opening = _OPENING.match(text)
    # In `States with coasts trade more`, only what follows shows that the first word is no verb.
    if opening and not re.match(r" (?:of|with|are|is|can|have|has)\b", text[opening.end() :]):
        rest = text[opening.end() :]
        lead_in = _LEAD_IN.match(rest)
        text = rest[lead_in.end() :] if lead_in else rest.lstrip(" ,")
        if not lead_in and _ONLY_ASKS.match(text):
            return ""
    elif text.startswith("I ") or text.endswith("?"):
        return ""
    return text and text[0].upper() + text[1:].rstrip(".") + "."
