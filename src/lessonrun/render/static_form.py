"""Write a question as Markdown, for wherever Jupyter cannot draw its form."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from lessonrun.numbers.units import with_unit
from lessonrun.render.maths import CODE, find_maths
from lessonrun.render.pictures import ATTACHMENT, Pictures, pictures_named

_STAR = re.compile(rf"{CODE}|(?<=[0-9A-Za-z)])(?P<star>\*)(?=[0-9A-Za-z(])", re.M | re.S)
_STARTS_A_BLOCK = re.compile(r"^\d*(?=[.)](?: |$)(?<=\d..)|(?<!\d)(?:>|[-+*#]+(?: |$)))")


def worth(view: Mapping[str, Any]) -> str:
    """Say what a question is worth: `2 points`."""
    extra = " of extra credit" if view.get("extraCredit") else ""
    return f"{view['points']:g} point{'' if view['points'] == 1 else 's'}{extra}"


def static_form(
    name: str, view: Mapping[str, Any], pictures: Pictures, *, live: bool = True
) -> str:
    """A `live` one stands in for a form, and says how to answer without it."""
    # The form hides the output that holds this marker.
    marker = '<span class="lr-static"></span>' if live else ""
    lines = [f"{marker}**Question** ({worth(view)})", "", _kept(view["prompt"].strip()), ""]
    lines += _details(view, "")
    if live:
        fields = [view["field"]] if view["field"] else [part["name"] for part in view["parts"]]
        given = "" if view["kind"] == "code" else "".join(f", {field}=..." for field in fields)
        how = f'*Choose Run All for the form, or answer with* `lessonrun.answer("{name}"{given})`'
        lines += ["", how]
    return with_attachments("\n".join(lines), pictures)


def with_attachments(text: str, pictures: Pictures) -> str:
    """Write out the attached pictures in Markdown that has no cell of its own to hold them."""
    attached = (name for name in pictures_named(text) if name.startswith(ATTACHMENT))
    for name, uri in pictures.uris(attached).items():
        text = text.replace(name, uri).replace(name.replace(" ", "%20"), uri)
    return text


def as_item(text: str, indent: str = "") -> str:
    """Write a label as an item of a list, with its code blocks whole."""
    text = _kept(text.strip())
    text = text if "\n" in text else _STARTS_A_BLOCK.sub(r"\g<0>\\", text, count=1)
    return f"{indent}- {textwrap.indent(text, indent + '  ').lstrip()}"


def _kept(text: str) -> str:
    """Escape the stars of `2*3*4`, which Jupyter would take for emphasis."""
    maths = list(find_maths(text))

    def escaped(found: re.Match[str]) -> str:
        is_in_maths = any(one.start < found.start() < one.end for one in maths)
        return "\\*" if found["star"] and not is_in_maths else found[0]

    return _STAR.sub(escaped, text)


def _details(view: Mapping[str, Any], indent: str) -> Iterator[str]:
    def item(text: str) -> str:
        return as_item(text, indent)

    if "persona" in view:
        yield item(f"**{view['persona']['name']}:** {view['opening']}")
    if "budget" in view:
        yield item(f"Budget: {with_unit(format(view['budget'], 'g'), view['unit'])}")
        for one in view["items"]:
            cost = with_unit(format(one["cost"], "g"), view["unit"])
            yield item(f"{one['name']} (`{one['id']}`), {cost}. {one['description'] or ''}")
    elif view.get("unit"):
        yield item(f"In {view['unit']}")
    if view.get("guidance"):
        yield item(view["guidance"])
    yield from (item(option["text"]) for option in view.get("options", ()))
    yield from (item(row) for row in view.get("rows", ()))
    yield from (item(risk["text"]) for risk in view.get("risks", ()))
    for column in view.get("columns", ()):
        yield item(f"*{column['title']}* (`{column['name']}`):")
        yield from (as_item(option, indent + "  ") for option in column["options"])
    if "bands" in view:
        yield item(
            f"`likelihood`: {', '.join(view['likelihood'])}; `impact`: {', '.join(view['impact'])}"
        )
    for part in view.get("parts", ()):
        yield item(f"**{part['title'] or part['name']}** (`{part['name']}`) {part['prompt']}")
        yield from _details(part, indent + "  ")
