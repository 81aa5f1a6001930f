"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer


def _above_zero(value: float | None) -> float | None:
    if value is not None and not value > 0:
        raise typer.BadParameter("must be above 0.")
    return value


Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Notebooks, or folders of them.")
]
LessonPath = Annotated[Path, typer.Argument(metavar="LESSON", help="The lesson's notebook.")]
Gradebook = Annotated[
    Path, typer.Argument(metavar="DIR", help="A folder that `grade` or `course` wrote.")
]
Timeout = Annotated[
    float | None,
    typer.Option(metavar="S", callback=_above_zero, help="Seconds a cell may take.  [default: 60]"),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        callback=_above_zero,
        help="How many at once.  [default: cores]",
    ),
]
Scorer = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Judge all prose by this: default, semantic, semantic:MODEL or endpoint:MODEL.",
    ),
]
Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="FINDING", help="Let this finding of the leak search through."),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The roster's, such as cp1250.  [default: detect]"),
]
Sandbox = Annotated[bool, typer.Option(help="Isolate each submission's code.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to execute on.")
]
Cold = Annotated[bool, typer.Option("--cold", help="Start an ordinary kernel for each lesson.")]


Learner = Annotated[
    str | None, typer.Option(metavar="NAME", help="Whose variant, if not the common one.")
]
