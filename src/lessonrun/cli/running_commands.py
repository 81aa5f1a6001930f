"""The commands that run lessons and score answers."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lessonrun.cli.arguments import Allow, Cold, Jobs, Learner, LessonPath, Paths, Scorer, Timeout
from lessonrun.errors import LessonrunError

app = typer.Typer()


def _warm_up(*, cold: bool, sandbox: bool) -> None:
    from lessonrun.runner.kernels.launch import warm_up

    if sandbox or not cold:
        warm_up(sandbox=sandbox)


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
    _warm_up(cold=cold, sandbox=sandbox)
    from lessonrun.cli.views.run import RunView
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
    scorer: Scorer = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Compare pictures too, and show those that differ.")
    ] = False,
    cached: Annotated[
        bool, typer.Option("--cached", help="Pass over lessons that have passed and not changed.")
    ] = False,
) -> None:
    """Lint and run lessons, compare them with their references, and try their sample answers."""
    from lessonrun.authoring.check.cache import CheckCache
    from lessonrun.cli.terminal import INTERRUPTED, count, say, say_passed_over
    from lessonrun.lesson.finding import find_notebooks

    options = {"timeout": timeout, "cold": cold, "strict": strict, "pictures": pictures}
    setting = options | {"update": update, "scorer": scorer}
    if cached and not (watch or junit):
        notebooks, cache = find_notebooks(paths), CheckCache(setting)
        passed = list(filter(None, map(cache.passed, notebooks)))
        if len({one.lesson_id.casefold() for one in passed}) == len(notebooks):
            for one in passed:
                say_passed_over(one.lesson_id, one.warnings)
            say("\n", (f"{count(len(passed), 'lesson')}: {len(passed)} cached.", "bold"))
            return

    _warm_up(cold=cold, sandbox=False)
    from lessonrun.authoring.check.junit import write_junit
    from lessonrun.authoring.check.lessons import check_lessons
    from lessonrun.authoring.check.watch import changed_lessons
    from lessonrun.cli.views.run import CheckView
    from lessonrun.files import require_no_input
    from lessonrun.lesson.load import with_scorer

    for batch in changed_lessons(paths) if watch else [paths]:
        with CheckView(batch, CheckCache(setting) if cached else None) as view:
            if junit:
                inputs = (file for lesson in view.lessons for file in lesson.inputs())
                require_no_input(junit, inputs, notebooks_too=True)
            for lessons in view.batches():
                check_lessons(
                    [with_scorer(lesson, scorer) for lesson in lessons],
                    view.show,
                    view.watcher,
                    update=update,
                    timeout=timeout,
                    jobs=jobs,
                    cold=cold,
                    strict=strict,
                    pictures=pictures,
                )
        if pictures:
            view.show_pictures()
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
    learner: Learner = None,
    scorer: Scorer = None,
) -> None:
    """Score a file of answers."""
    from lessonrun.lesson.load import with_scorer
    from lessonrun.scoring.local import load_variant
    from lessonrun.scoring.standalone import score_file

    scored = score_file(with_scorer(load_variant(lesson, learner), scorer), file, sandbox=sandbox)
    if as_json:
        for result in scored.results:
            print(json.dumps(result.to_json()))
    else:
        from lessonrun.cli.views.score import show_scored

        show_scored(scored)


@app.command()
def download(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Lessons, if they name other models."),
    ] = None,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder, for use without the hub.")
    ] = None,
) -> None:
    """Download the models of the semantic scorer, ahead of their first use."""
    from lessonrun.cli.terminal import say
    from lessonrun.scoring.scorers import download_models

    for model, folder in download_models(paths or [], to):
        say((model, "bold"), f" is in {folder}")
    if to:
        say(f"To use them, set LESSONRUN_MODELS={to.resolve()}")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def start(
    context: typer.Context,
    lesson: Annotated[
        str | None,
        typer.Argument(metavar="[LESSON]", help="An id, a path, or your link to a class server."),
    ] = None,
    work: Annotated[Path, typer.Option(metavar="DIR", help="Where your copies go.")] = Path("work"),
    open_lab: Annotated[bool, typer.Option("--open/--no-open", help="Start JupyterLab.")] = True,
    learner: Learner = None,
    allow: Allow = None,
    begin: Annotated[
        str | None, typer.Option(metavar="ASSIGNMENT", help="Start the clock of its time limit.")
    ] = None,
) -> None:
    """Open your own copy of a lesson in JupyterLab, or list the lessons.

    Other options, such as --port or --no-browser, are passed to JupyterLab.
    """
    from lessonrun.authoring import start as starting
    from lessonrun.cli.terminal import complain, say, warn
    from lessonrun.cli.views.update import show_changes
    from lessonrun.remote.sign_in import Link, is_link, link_used_in
    from lessonrun.scoring.scorers import require_scorers

    if lesson and lesson.startswith("-"):  # They named no lesson, and this is for JupyterLab.
        context.args.insert(0, lesson)
        lesson = None
    given = Link.read(lesson) if lesson and is_link(lesson) else None
    if link := given or (None if lesson and Path(lesson).is_file() else link_used_in(work)):
        from lessonrun.cli.views.server import fetch_lessons

        only = None if given else lesson
        copies, is_whole = fetch_lessons(link, work, begin, only, may_do_without=open_lab)
        if copies and open_lab:
            raise typer.Exit(
                starting.open_in_lab(copies[0], work, context.args, lists_course=False)
            )
        if copies or not (only and is_whole):  # Or else it may be a lesson of this folder's.
            raise typer.Exit(0 if is_whole else 2)
    elif begin:
        raise LessonrunError("--begin is for a class server's assignment. Give your link too.")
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
    found = starting.find(lesson)
    notebook = starting.copy_path(found, work)
    try:
        if not found.settings.released:
            show_changes(starting.update_copy(found, work, learner, allow or ()))
    except LessonrunError as error:
        if not notebook.exists():
            raise
        warn(f"Your copy was not updated. {error}")
    say(f"Your copy is {notebook}")
    if open_lab:
        try:
            require_scorers(found)  # Here a download has a progress bar. In a form it would not.
        except LessonrunError as error:
            warn(f"{error} Your written answers will be kept, but get no feedback.")
        raise typer.Exit(starting.open_in_lab(notebook, work, context.args))
