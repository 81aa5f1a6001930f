"""Show what lessonrun logs: its warnings always, and each step with --verbose."""

import logging
import time

_STARTED = time.time()


class _TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from lessonrun.cli.terminal import err, say, warn

        if record.levelno >= logging.WARNING:
            warn(record.getMessage())
        else:
            where = f"{record.created - _STARTED:7.2f} {record.name.removeprefix('lessonrun.')}: "
            say((where, "dim"), self.format(record), console=err)


def show_logs() -> None:
    logger = logging.getLogger("lessonrun")
    logger.addHandler(_TerminalHandler())
    logger.propagate = False


def show_each_step(wanted: bool) -> None:
    if wanted:
        logging.getLogger("lessonrun").setLevel(logging.DEBUG)
