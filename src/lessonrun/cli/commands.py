"""The command line. A command imports what it needs when it runs, for a quick start."""

from copy import copy
from typing import Annotated, Any

import typer

from lessonrun.cli import (
    authoring_commands,
    grading_commands,
    marking_commands,
    running_commands,
    server_commands,
)
from lessonrun.cli.logs import show_each_step, show_logs

app = typer.Typer(
    help="Write, run, check and grade interactive Jupyter notebook lessons.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    running_commands,
    authoring_commands,
    grading_commands,
    marking_commands,
    server_commands,
):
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
    verbose: Annotated[
        bool, typer.Option("--verbose", callback=show_each_step, help="Log each step on stderr.")
    ] = False,
) -> None:
    pass


def run() -> None:
    """Run the command line. `--verbose` is taken after a command's name as well as before it."""
    group: Any = typer.main.get_command(app)
    verbose = copy(next(option for option in group.params if option.name == "verbose"))
    verbose.expose_value = False
    for command in group.commands.values():
        command.params.append(verbose)
    show_logs()
    group(prog_name="lessonrun")
