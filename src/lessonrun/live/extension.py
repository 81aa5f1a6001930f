"""The IPython extension behind `%load_ext lessonrun`."""

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import Markdown, display


def load(shell: InteractiveShell) -> None:
    shell.register_magic_function(question, "cell")


def question(line: str, cell: str) -> None:
    """Show the question that this cell defines."""
    from lessonrun.lesson.question_yaml import read_spec
    from lessonrun.questions.computed import Resolver

    try:
        spec = read_spec("\n" + cell, Resolver(lambda checkpoint: None))
    except ValueError as error:
        raise UsageError(f"question {line.strip()!r}, {error}") from None
    display(Markdown(f"**Question `{line.strip()}`**\n\n{spec.prompt}"))
