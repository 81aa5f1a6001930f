"""Fill in HTML templates. Whatever is put in is escaped, unless it is `Markup`."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from lessonrun.files import storable


def render(package: str, template: str, /, **values: Any) -> str:
    """Fill in a template from `package`'s `templates` folder. A whole page extends `page.html`."""
    return storable(_environment(package).get_template(template).render(**values))


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader(__package__)])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters |= {
        "number": lambda value: "–" if value is None else f"{round(value, 2):g}",
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
    }
    return environment
