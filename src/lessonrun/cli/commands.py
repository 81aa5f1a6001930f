"""Each command's arguments. A command imports what it needs when it runs, for a quick start."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lessonrun.errors import LessonrunError, suggest

app = typer.Typer(
    help="Run, check and score interactive Jupyter notebook lessons.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _above_zero(value: float | None) -> float | None:
    if value is not None and not value > 0:
        raise typer.BadParameter("must be above 0.")
    return value


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"lessonrun {version('lessonrun')}")
        raise typer.Exit


Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Notebooks, or folders of them.")
]
LessonPath = Annotated[Path, typer.Argument(metavar="LESSON", help="The lesson's notebook.")]
Timeout = Annotated[
    float | None,
    typer.Option(metavar="S", callback=_above_zero, help="Seconds a cell may take.  [default: 60]"),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", callback=_above_zero, help="Lessons at once.  [default: cores]"
    ),
]
Cold = Annotated[bool, typer.Option("--cold", help="Start an ordinary kernel for each lesson.")]


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    paths: Paths,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where records go.")] = Path(
        "checkpoints/latest"
    ),
    all_cells: Annotated[
        bool, typer.Option("--all-cells", help="Record untagged cells too, as cell-001 and so on.")
    ] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Go on after a cell fails.")
    ] = False,
    timeout: Timeout = None,
    jobs: Jobs = None,
    cold: Cold = False,
    sandbox: Annotated[bool, typer.Option(help="Isolate each notebook from this machine.")] = False,
) -> None:
    """Execute lessons, and write a record for each checkpoint."""
    from lessonrun.cli.run_view import RunView
    from lessonrun.runner.outcome import RunOptions
    from lessonrun.runner.pool import run_lessons

    with RunView(paths, out) as view:
        run_lessons(
            view.lessons,
            RunOptions(out, all_cells, keep_going, timeout, cold, sandbox),
            jobs,
            view.watcher,
        )
    raise typer.Exit(view.exit_status)


@app.command()
def check(
    paths: Paths,
    update: Annotated[
        bool, typer.Option("--update", help="Rewrite the reference records that changed.")
    ] = False,
    junit: Annotated[
        Path | None,
        typer.Option("--junit", "--junit-xml", metavar="FILE", help="Also write JUnit XML."),
    ] = None,
    timeout: Timeout = None,
    jobs: Jobs = None,
    cold: Cold = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Check a lesson again when it or its data is saved.")
    ] = False,
) -> None:
    """Lint and run lessons, compare them with their references, and try their sample answers."""
    from lessonrun.authoring.check import check_lessons
    from lessonrun.authoring.junit import write_junit
    from lessonrun.authoring.watch import changed_lessons
    from lessonrun.cli.run_view import INTERRUPTED, CheckView

    for batch in changed_lessons(paths) if watch else [paths]:
        with CheckView(batch) as view:
            check_lessons(
                view.lessons,
                view.show,
                view.watcher,
                update=update,
                timeout=timeout,
                jobs=jobs,
                cold=cold,
            )
        if junit:
            write_junit(sorted(view.reports, key=lambda report: report.path), junit)
        if not watch or view.exit_status == INTERRUPTED:
            raise typer.Exit(view.exit_status)
        print("Watching for changes. Ctrl+C stops.", flush=True)


@app.command()
def score(
    lesson: LessonPath,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Answers, as JSON or JSON Lines.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one result a line.")] = False,
    sandbox: Annotated[bool, typer.Option(help="Isolate the answers to code questions.")] = True,
) -> None:
    """Score a file of answers."""
    from lessonrun import api

    loaded = api.load_lesson(lesson)
    results = api.score(loaded, file, sandbox=sandbox)
    if as_json:
        for result in results:
            print(json.dumps(result.to_json()))
    else:
        from lessonrun.cli.score_view import show_results

        show_results(loaded, results)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def start(
    context: typer.Context,
    lesson: Annotated[
        str | None, typer.Argument(metavar="[LESSON]", help="An id or a path.")
    ] = None,
    work: Annotated[Path, typer.Option(metavar="DIR", help="Where your copies go.")] = Path("work"),
    open_lab: Annotated[bool, typer.Option("--open/--no-open", help="Start JupyterLab.")] = True,
) -> None:
    """Open your own copy of a lesson in JupyterLab, or list the lessons.

    Other options, such as --port or --no-browser, are passed to JupyterLab.
    """
    from lessonrun.authoring import start as starting
    from lessonrun.cli.terminal import complain, say

    if lesson is None:
        lessons, refused = starting.available()
        width = max((len(one.id) for one in lessons), default=0)
        for one in lessons:
            say(
                (one.id.ljust(width), "bold"),
                f"  {one.title}  ",
                (f"({starting.progress(one, work)})", "dim"),
            )
        for error in refused.values():
            complain(error)
        say("\nOpen one with: lessonrun start LESSON")
        return
    notebook = starting.working_copy(starting.find(lesson), work)
    say(f"Your copy is {notebook}")
    if open_lab:
        raise typer.Exit(starting.open_in_lab(notebook, work, context.args))


@app.command()
def release(
    lesson: LessonPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the copy and its data go.")],
) -> None:
    """Write the learner's copy of a lesson, without solutions or hidden keys."""
    from lessonrun.authoring.release import release
    from lessonrun.lesson.load import load_lesson

    print(f"Wrote {release(load_lesson(lesson), out)}")


@app.command()
def publish(
    lesson: LessonPath, out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file.")]
) -> None:
    """Run a lesson, and write it as one read-only HTML page."""
    from lessonrun.authoring.cases import describe_failure
    from lessonrun.authoring.publish import publish
    from lessonrun.cli.terminal import complain
    from lessonrun.lesson.load import load_lesson

    run = publish(load_lesson(lesson), out)
    if not run.ok:
        cause = (
            run.problem or f"{run.failures[0].checkpoint_id}: {describe_failure(run.failures[0])}"
        )
        complain(LessonrunError(f"{lesson}: not published. {cause}"))
        raise typer.Exit(1)
    print(f"Wrote {out}")


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a course folder that holds the bundled lessons."""
    from lessonrun.authoring.course import init_course

    added = init_course(folder)
    print(f"Added {len(added)} files to {folder}. From there, try:\n  lessonrun run lessons")


@app.command()
def schema(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="cell-record, result, journal-entry, question or lesson-metadata."
        ),
    ],
) -> None:
    """Print the JSON Schema of a format."""
    from lessonrun.authoring import schemas

    if name not in schemas.SCHEMAS:
        raise LessonrunError(f"there is no schema {name!r}. {suggest(name, schemas.SCHEMAS)}")
    print(json.dumps(schemas.schema(name), indent=2))
