"""Fill in the HTML templates. Whatever is put in is escaped, unless it is `Markup`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lessonrun.files import storable
from lessonrun.lesson.markup import markdown


def render(template: str, **values: Any) -> str:
    return storable(_environment().get_template(template).render(**values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {
        "markdown": lambda text: Markup(markdown().render(text)),
        "number": lambda value: "–" if value is None else f"{round(value, 2):g}",
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
    }
    return environment
