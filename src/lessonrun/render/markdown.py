"""Render Markdown and maths as HTML that needs no script, and a question as static text."""

from collections.abc import Iterator, Mapping
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lessonrun.numbers.units import with_unit


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    from latex2mathml.converter import convert

    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # Its errors share no base class. The source is still readable.
        return f"<code>{escape(latex)}</code>"


@cache
def markdown(*, html: bool = False) -> MarkdownIt:
    """Return the Markdown parser, which renders maths as MathML. `html` lets raw HTML through."""
    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
    # So that "$5 and $10" stays money.
    return parser.use(dollarmath_plugin, allow_space=False, double_inline=True, renderer=_mathml)


def static_form(name: str, view: Mapping[str, Any], *, live: bool = True) -> str:
    """Write a question as Markdown, for wherever its form cannot run."""
    # The form hides the output that holds this marker.
    marker = '<span class="lr-static"></span>' if live else ""
    points = f"{view['points']:g} point{'' if view['points'] == 1 else 's'}"
    lines = [
        f"{marker}**Question** ({points})",
        "",
        view["prompt"].strip(),
        "",
        *_details(view, ""),
    ]
    if live:
        fields = [view["field"]] if view["field"] else [part["name"] for part in view["parts"]]
        given = "" if view["kind"] == "code" else "".join(f", {field}=..." for field in fields)
        how = f'*Choose Run All for the form, or answer with* `lessonrun.answer("{name}"{given})`'
        lines += ["", how]
    return "\n".join(lines)


def _details(view: Mapping[str, Any], indent: str) -> Iterator[str]:
    def item(text: str) -> str:
        return f"{indent}- {' '.join(text.split())}"

    if "persona" in view:
        yield item(f"**{view['persona']['name']}:** {view['opening']}")
    if "budget" in view:
        yield item(f"Budget: {with_unit(format(view['budget'], 'g'), view['unit'])}")
        for one in view["items"]:
            cost = with_unit(format(one["cost"], "g"), view["unit"])
            yield item(f"{one['name']} (`{one['id']}`), {cost}. {one['description'] or ''}")
    elif view.get("unit"):
        yield item(f"In {view['unit']}")
    yield from (item(option["text"]) for option in view.get("options", ()))
    yield from (item(row) for row in view.get("rows", ()))
    yield from (item(risk["text"]) for risk in view.get("risks", ()))
    for column in view.get("columns", ()):
        yield item(f"*{column['title']}* (`{column['name']}`): {', '.join(column['options'])}")
    if "bands" in view:
        yield item(
            f"`likelihood`: {', '.join(view['likelihood'])}; `impact`: {', '.join(view['impact'])}"
        )
    for part in view.get("parts", ()):
        yield item(f"**{part['title'] or part['name']}** (`{part['name']}`) {part['prompt']}")
        yield from _details(part, indent + "  ")
