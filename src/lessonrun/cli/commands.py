"""The command line. A command imports what it needs when it runs, for a quick start."""

from typing import Annotated

import typer

from lessonrun.cli import authoring_commands, grading_commands, running_commands

app = typer.Typer(
    help="Write, run, check and grade interactive Jupyter notebook lessons.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (running_commands, authoring_commands, grading_commands):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"lessonrun {version('lessonrun')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass
