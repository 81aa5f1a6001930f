"""Run a code question's cases, and report what each gave as the JSON of an `Observation`."""

from __future__ import annotations

import ast
import contextlib
import json
import linecache
import traceback
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, Protocol

from . import fork
from .deadline import TimeUp, time_limit
from .files import Backup
from .keyboard import unattended
from .plots import describe_plot, new_figures
from .snapshot import restoring_data, restoring_names
from .values import describe

Namespace = dict[str, Any]
Report = dict[str, Any]
Isolate = Literal["usual", "all", "none"]

CRASHED = {"outcome": "crashed", "shown": "no result, as the kernel stopped"}

_CASE_FILE = "<case>"
_FINISHED = ("value", "raised")
_MOST_PRINTED = 200_000
_MOST_SHOWN = 1500
_MOST_LINES = 3


class Case(Protocol):
    """A `records.observation.Request`."""

    @property
    def run(self) -> str: ...
    @property
    def check(self) -> str: ...
    @property
    def keep(self) -> bool: ...
    @property
    def timeout(self) -> float: ...
    @property
    def input(self) -> Sequence[str] | None: ...
    @property
    def is_program(self) -> bool: ...


def observe(
    cases: Sequence[Case], namespace: Namespace, isolate: Isolate = "usual"
) -> list[Report]:
    """Report on the cases in turn, up to the first that does not finish.

    Usually only a case that says `keep` leaves a trace. Cases that are isolated together see what
    those just before them did to the data.
    """
    reports: list[Report] = []
    try:
        for lasts, group in groupby(
            cases, lambda c: c.keep if isolate == "usual" else isolate == "none"
        ):
            for report in (_each if lasts else _isolated)(list(group), namespace):
                reports.append(report)
            if reports[-1]["outcome"] not in _FINISHED:
                break
    except KeyboardInterrupt:
        reports.append({"outcome": "interrupted", "shown": "no result, as it was interrupted"})
    return reports[: len(cases)]


def observe_json(cases: str, isolate: Isolate) -> str:
    """Observe cases in the kernel's namespace, from JSON to JSON."""
    from types import SimpleNamespace

    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    asked = [SimpleNamespace(**case) for case in json.loads(cases)]
    return json.dumps(observe(asked, shell.user_ns, isolate))


def timed_out(seconds: float) -> Report:
    return {"outcome": "timeout", "shown": f"no result within {seconds:g} s"}


def _isolated(cases: Sequence[Case], namespace: Namespace) -> Iterator[Report]:
    backup = Backup()

    def watched() -> Iterator[Report]:
        with backup.watching():
            yield from _each(cases, namespace)

    try:
        if fork.can_fork():
            yield from _until_unfinished(fork.in_copy(watched, [c.timeout for c in cases]), cases)
        else:
            with restoring_data(namespace):
                yield from watched()
    finally:
        backup.restore()


def _until_unfinished(reports: Any, cases: Sequence[Case]) -> Iterator[Report]:
    with contextlib.closing(reports):
        for case in cases:
            try:
                report = next(reports)
            except TimeoutError:
                report = timed_out(case.timeout)
            except (fork.Died, ValueError):
                report = CRASHED
            yield report
            if report["outcome"] not in _FINISHED:
                return


def _each(cases: Sequence[Case], namespace: Namespace) -> Iterator[Report]:
    for case in cases:
        # A case runs in the real namespace, so that it can stand in for what a function calls.
        with contextlib.nullcontext() if case.keep else restoring_names(namespace):
            report = _report(case, namespace)
        yield report
        if report["outcome"] not in _FINISHED:
            return


def _report(case: Case, namespace: Namespace) -> Report:
    try:
        with time_limit(case.timeout), new_figures() as figures, unattended(case.input) as printed:
            with _raising_what_is_shown(namespace):
                value = (_run_program if case.is_program else _evaluate)(case.run, namespace)
            return {"outcome": "value", **_describe(case, value, printed.getvalue(), figures)}
    except TimeUp as error:
        return {**timed_out(case.timeout), "lines": _own_lines(error, namespace)}
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        names = [kind.__name__ for kind in type(error).__mro__]
        shown = f"{names[0]}: {_text(str, error)}".rstrip(": ")
        lines = _own_lines(error, namespace)
        return {"outcome": "raised", "raised": names, "shown": shown, "lines": lines}


@contextlib.contextmanager
def _raising_what_is_shown(namespace: Namespace) -> Iterator[None]:
    """Raise an error that a magic such as `%run` or `%%capture` would only have displayed."""
    shell = namespace.get("get_ipython", lambda: None)()
    shown: list[BaseException] = []
    if shell is None:
        yield
        return
    shell._showtraceback = lambda kind, error, lines: shown.append(error)
    try:
        yield
    finally:
        del shell._showtraceback
    if shown:
        raise shown[0]


def _describe(case: Case, value: Any, printed: str, figures: Any) -> Report:
    if case.check == "plot":
        return {"value": describe_plot(value, figures()), "shown": "a plot"}
    if case.check == "test":
        return {"shown": "no error"}
    if case.check == "prints":
        text = printed[:_MOST_PRINTED] + ("" if value is None else repr(value))
        return {"value": text, "shown": text[:_MOST_SHOWN]}
    instead = printed[:_MOST_SHOWN] if value is None else ""
    return {"shown": _text(repr, value), "value": describe(value), "printed": instead}


def _run_program(source: str, namespace: Namespace) -> Any:
    """Run a cell, which may end as a script does."""
    from IPython.core.inputtransformer2 import TransformerManager

    python = TransformerManager().transform_cell(source)
    try:
        value = _evaluate(python, namespace) if ast.parse(python).body else None
        return None if isinstance(value, str) and not value else value  # A last `input()`.
    except SystemExit:
        return None


def _evaluate(source: str, namespace: Namespace) -> Any:
    """Run statements, and give the value of the last if it is an expression."""
    tree = ast.parse(source)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, _CASE_FILE, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), _CASE_FILE, "eval"), namespace)
    return None


def _own_lines(error: BaseException, namespace: Namespace) -> list[str]:
    """The innermost lines of the traceback that are in the notebook's cells."""
    lines = [
        f"line {number}, in {frame.f_code.co_name}: {text.strip()[:200]}"
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
        and (text := linecache.getline(frame.f_code.co_filename, number or 0))
    ]
    return list(dict.fromkeys(lines))[-_MOST_LINES:]


def _text(show: Any, value: object) -> str:
    try:
        return str(show(value))[:_MOST_SHOWN]
    except Exception:
        return f"<{type(value).__name__}>"
