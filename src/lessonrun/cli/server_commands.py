"""The commands of the class server."""

from pathlib import Path
from typing import Annotated

import typer

from lessonrun.cli.arguments import Cluster, Encoding, Jobs, Sandbox

app = typer.Typer()


@app.command()
def serve(
    file: Annotated[Path, typer.Argument(metavar="COURSE", help="The course.yml.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the work, links and grades go.")],
    port: Annotated[int | None, typer.Option(metavar="N", help="At first, any free one.")] = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="To listen on.  [default: 127.0.0.1]")
    ] = None,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="For the links, if it is behind a proxy.")
    ] = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    sandbox: Sandbox = True,
) -> None:
    """Run the class server, which gives out lessons, judges answers and takes hand-ins.

    DIR remembers --port, --host and --url, so that the links stay the same.
    """
    from lessonrun.cli.views.server import show_server
    from lessonrun.server.edition import Execution
    from lessonrun.server.web.listening import ClassServer, Place

    server = ClassServer(
        file, encoding, out, Place(host, port, url), Execution(sandbox, jobs, cluster)
    )
    show_server(server, out)
    server.run()


@app.command()
def revoke(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The class server's --out.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Their id or full name.")],
    staff: Annotated[bool, typer.Option("--staff", help="They are one of the staff.")] = False,
) -> None:
    """End someone's link to the class server at once, and give them another."""
    from lessonrun.cli.terminal import say
    from lessonrun.server.people import revoke

    learner, file = revoke(folder, name, is_staff=staff)
    say(f"The old link of {learner} no longer works. The new one is in {file}")
