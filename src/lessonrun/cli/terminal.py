"""Print to the terminal, escaping control characters, since the text may be anyone's."""

import re
import textwrap

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn
from rich.text import Text

INTERRUPTED = 130

out = Console(soft_wrap=True, highlight=False)
err = Console(soft_wrap=True, highlight=False, stderr=True)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DIFF_STYLES = {"- ": "red", "+ ": "green"}


def say(*parts: str | tuple[str, str], console: Console = out) -> None:
    """Print one line made of plain strings and (text, style) pairs."""
    styled = (part if isinstance(part, tuple) else (part, "") for part in parts)
    console.print(Text.assemble(*((inert(text), style) for text, style in styled)))


def say_passed_over(lesson_id: str, warnings: int) -> None:
    had = f", with {count(warnings, 'warning')}" if warnings else ""
    say(
        ("cached", "green"), "  ", (lesson_id, "bold"), (f"  unchanged since it passed{had}", "dim")
    )


def say_detail(detail: str, indent: int) -> None:
    """Print indented lines, colouring those of a diff."""
    for line in detail.split("\n"):
        say(" " * indent, (line, _DIFF_STYLES.get(line[:2], "")))


def wrap(text: str, indent: int) -> str:
    """Fold a paragraph to the terminal's width. In a pipe, lines stay whole for grep."""
    if not out.is_terminal:
        return " ".join(text.split())
    return f"\n{' ' * indent}".join(textwrap.wrap(text, max(20, min(out.width, 100) - indent)))


def complain(error: Exception) -> None:
    """Print an error on stderr."""
    say(("error: ", "bold red"), str(error), console=err)


def warn(text: str) -> None:
    say(("warning: ", "bold yellow"), text, console=err)


def progress_bar() -> Progress:
    """Make a progress bar, which draws only if stderr is a terminal."""
    return Progress(
        SpinnerColumn(),
        BarColumn(20),
        MofNCompleteColumn(),
        TextColumn("{task.description}", markup=False),
        console=err,
        transient=True,
        redirect_stdout=False,
        disable=not err.file.isatty(),
    )


def count(number: float, noun: str) -> str:
    """Write a number with its noun, singular or plural: `1 lesson`, `2 lessons`."""
    return f"{number:.12g} {noun}{'' if number == 1 else 's'}"


def inert(text: str) -> str:
    """Escape the control characters in a text, so that it cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
