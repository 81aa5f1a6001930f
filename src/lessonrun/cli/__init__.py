"""The `lessonrun` command."""

import gc
import signal
import sys


def main() -> None:
    # Most of what a command allocates is modules, which no collection would free.
    gc.set_threshold(10_000)
    from lessonrun.cli.commands import run
    from lessonrun.errors import LessonrunError

    # nbformat imports jsonschema, which imports this if it can and spends seconds compiling its
    # grammar. It checks IRIs, which nothing here does.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # CI cancels a job with SIGTERM, and a closed terminal sends SIGHUP: both get Ctrl+C's clean-up.
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        run()
    except (LessonrunError, PermissionError) as error:
        from lessonrun.cli.terminal import complain

        if isinstance(error, PermissionError):  # Any look at a path can meet one.
            advice = "Check its rights, and that you may enter each folder above it."
            error = LessonrunError(f"{error.filename}: {error.strerror}. {advice}")
        complain(error)
        sys.exit(2)
