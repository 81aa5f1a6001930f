"""The commands that create, import, release and publish lessons."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from lessonrun.cli.arguments import Allow, Encoding, Learner, LessonPath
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
    print(f"Wrote {path}. Edit it, and check it:")
    print(f"  jupyter lab {path}\n  lessonrun check {path} --update")
    if Path(name).suffix.lower() in (".md", ".py"):
        print("In JupyterLab, right-click the file and choose Open With, then Notebook.")


@app.command("import")
def import_(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="nbgrader's source, otter's master, or a course's folder."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="The lesson to write, or the course's new folder.")
    ],
    run: Annotated[bool, typer.Option(help="Try the solutions in the sandbox.")] = True,
) -> None:
    """Convert an nbgrader or otter assignment into a lesson, or a whole course."""
    from lessonrun.authoring.importing.convert import Imported, NoAssignment, import_notebook
    from lessonrun.authoring.importing.course import COURSE, import_course
    from lessonrun.cli.terminal import complain, say
    from lessonrun.cli.views.importing import show_differences, show_imported

    tools, refused = set(), []

    def on_done(path: Path, outcome: Imported | LessonrunError) -> None:
        if isinstance(outcome, Imported):
            show_imported(outcome)
            tools.add(outcome.tool)
        elif isinstance(outcome, NoAssignment):
            say(f"Left aside, as it is no assignment. If learners need it, copy it: {path}")
        else:
            complain(outcome)
            refused.append(path)

    if source.is_dir():
        import_course(source, out, on_done, run=run)
        say(f"Wrote {out / COURSE}")
    else:
        on_done(source, import_notebook(source, out, run=run))
    show_differences(tools)
    lessons = out / "lessons" if source.is_dir() else out
    say(f"Next: lessonrun check --update {shlex.quote(str(lessons))}")
    raise typer.Exit(1 if refused else 0)


@app.command()
def release(
    lesson: LessonPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the copy and its data go.")],
    learner: Learner = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write a folder with each learner's variant.")
    ] = None,
    encoding: Encoding = None,
    allow: Allow = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Write the worked copy, for after the deadline.")
    ] = False,
) -> None:
    """Write the learner's copy of a lesson, without solutions or hidden keys.

    Work in a copy that is already there is kept.
    """
    from lessonrun.authoring.check.source import source_warnings
    from lessonrun.authoring.release import release, release_each, unlisted_files
    from lessonrun.authoring.worked import release_worked
    from lessonrun.cli.terminal import say, warn
    from lessonrun.cli.views.update import show_release
    from lessonrun.course.roster.read import Roster
    from lessonrun.files import file_names
    from lessonrun.scoring.local import load_variant

    if learner and roster:
        raise LessonrunError("Give --learner or --roster, not both.")
    loaded = load_variant(lesson, learner)
    for name in unlisted_files(loaded):
        advice = "Unless its code writes that file, list it in its metadata."
        warn(f"The lesson names {name}, which learners will not get. {advice}")
    learners = [one.key for one in Roster(roster, encoding).learners()] if roster else []
    if solutions:
        for name, folder in file_names(learners).items():
            say(f"Wrote {release_worked(load_variant(lesson, name), out / folder)}")
        if not roster:
            say(f"Wrote {release_worked(loaded, out)}, which has the solutions and the answers.")
        return
    allowed = allow or ()
    for update in (
        release_each(lesson, learners, out, allowed) if roster else [release(loaded, out, allowed)]
    ):
        show_release(update)
    for warning in source_warnings(loaded):
        warn(warning)
    if loaded.variant and not (learner or roster):
        say("That is the common variant. --roster CSV gives each learner their own.")


@app.command()
def publish(
    lesson: LessonPath,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file.")],
    allow: Allow = None,
) -> None:
    """Run a lesson, and write it as one read-only HTML page."""
    from lessonrun.authoring.check.report import describe_failure
    from lessonrun.authoring.publish.page import publish
    from lessonrun.cli.terminal import complain, say
    from lessonrun.lesson.load import load_lesson
    from lessonrun.render.maths import maths_problems

    run = publish(loaded := load_lesson(lesson), out, allow or ())
    if not run.ok:
        cause = (
            run.problem or f"{run.failures[0].checkpoint_id}: {describe_failure(run.failures[0])}"
        )
        complain(LessonrunError(f"{lesson}: not published. {cause}"))
        raise typer.Exit(1)
    for problem in dict.fromkeys(one for text in loaded.texts for one in maths_problems(text)):
        say(("warning: ", "bold yellow"), problem)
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
