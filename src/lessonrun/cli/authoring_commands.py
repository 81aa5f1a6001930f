"""The commands that create, import, release and publish lessons."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from lessonrun.cli.arguments import Learner, LessonPath
from lessonrun.errors import LessonrunError, suggest

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a course folder that holds the bundled lessons."""
    from lessonrun.authoring.starter import init_course

    added = init_course(folder)
    print(f"Added {len(added)} files to {folder}. From there, try:\n  lessonrun run lessons")


@app.command()
def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="End it with .md or .py for Jupytext.")
    ],
) -> None:
    """Write a small lesson to start from."""
    from lessonrun.authoring.new import new_lesson

    path = shlex.quote(str(new_lesson(name)))
    print(f"Wrote {path}. Edit it, and check it:\n  jupyter lab {path}\n  lessonrun check {path}")
    if Path(name).suffix.lower() in (".md", ".py"):
        print("In JupyterLab, right-click the file and choose Open With, then Notebook.")


@app.command("import")
def import_(
    notebook: Annotated[
        Path, typer.Argument(metavar="NOTEBOOK", help="nbgrader's source, or otter's master.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The lesson to write.")],
) -> None:
    """Convert an nbgrader or otter assignment into a lesson."""
    from lessonrun.authoring.importing.convert import import_notebook
    from lessonrun.cli.terminal import count, say

    lesson, losses = import_notebook(notebook, out)
    say(f"Wrote {out}: {count(len(lesson.questions), 'question')}, {lesson.max_points:g} points.")
    say("Not carried over:" if losses else "Everything was carried over.")
    for loss in losses:
        say(f"  - {loss}")
    say(f"Next: lessonrun check --update {shlex.quote(str(out))}")


@app.command()
def release(
    lesson: LessonPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the copy and its data go.")],
    learner: Learner = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write a folder with each learner's variant.")
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="FINDING", help="Let this finding of the leak search through."),
    ] = None,
) -> None:
    """Write the learner's copy of a lesson, without solutions or hidden keys.

    Work in a copy that is already there is kept.
    """
    from lessonrun.authoring.release import release, release_each, unlisted_files
    from lessonrun.cli.terminal import say, warn
    from lessonrun.cli.update_view import show_release
    from lessonrun.course.roster import read_roster
    from lessonrun.scoring.local import load_variant

    if learner and roster:
        raise LessonrunError("Give --learner or --roster, not both.")
    loaded = load_variant(lesson, learner)
    for name in unlisted_files(loaded):
        warn(f"The lesson names {name}, which learners will not get. List it in its metadata.")
    if roster:
        for update in release_each(lesson, list(read_roster(roster).learners), out, allow or ()):
            show_release(update)
        return
    show_release(release(loaded, out, allow or ()))
    if loaded.variant and not learner:
        say("That is the common variant. --roster CSV gives each learner their own.")


@app.command()
def publish(
    lesson: LessonPath, out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file.")]
) -> None:
    """Run a lesson, and write it as one read-only HTML page."""
    from lessonrun.authoring.check.report import describe_failure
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
