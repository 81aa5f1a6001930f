"""Runs a code question's cases inside a kernel, and describes what they give as plain JSON.

It is never told what is expected: that comparison happens outside, where an object that claims to
equal everything cannot take part. A headless kernel gets this file as source text, so it imports
nothing of lessonrun.
"""

import ast
import contextlib
import io
import json
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

from lessonrun.probe.values import describe

_MOST_VALUES = 200_000
_MOST_SHOWN = 1500


class _TimeUp(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


def observe(cases: "list[dict[str, Any]]", namespace: "dict[str, Any]") -> "list[dict[str, Any]]":
    observations = []
    for case in cases:
        with contextlib.nullcontext() if case["keep"] else restoring(namespace):
            observations.append(_observe(case, namespace))
    return observations


@contextlib.contextmanager
def restoring(namespace: "dict[str, Any]") -> Iterator[None]:
    """A case runs in the real namespace, so that it can stand in for what a function calls."""
    before = dict(namespace)
    try:
        yield
    finally:
        for name in namespace.keys() - before.keys():
            del namespace[name]
        namespace.update(before)


def observe_and_publish(cases: str, mime_type: str) -> None:
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    shell.display_pub.publish({mime_type: json.dumps(observe(json.loads(cases), shell.user_ns))})


def _observe(case: "dict[str, Any]", namespace: "dict[str, Any]") -> "dict[str, Any]":
    try:
        with _deadline(case["timeout"]), _new_figures() as figures:
            with (
                contextlib.redirect_stdout(io.StringIO()) as printed,
                contextlib.redirect_stderr(io.StringIO()),
            ):
                value = _evaluate(case["run"], namespace)
            if case["check"] == "plot":
                return {"value": _describe_plot(value, figures()), "shown": "a plot"}
            if case["check"] == "test":
                return {"value": None, "shown": "no error"}
            if case["check"] == "prints":
                text = printed.getvalue()[:_MOST_VALUES] + ("" if value is None else repr(value))
                return {"value": text, "shown": text[:_MOST_SHOWN]}
            return {"value": describe(value), "shown": repr(value)[:_MOST_SHOWN]}
    except _TimeUp:
        return {"raised": [], "shown": f"no result within {case['timeout']:g} s"}
    except (Exception, SystemExit, GeneratorExit) as error:
        names = [kind.__name__ for kind in type(error).__mro__]
        return {"raised": names, "shown": f"{names[0]}: {error}".rstrip(": ")[:_MOST_SHOWN]}


def _evaluate(source: str, namespace: "dict[str, Any]") -> Any:
    """Run statements, and give the value of the last if it is an expression."""
    tree = ast.parse(source)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, "<case>", "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "<case>", "eval"), namespace)
    return None


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def expire(*_: object) -> None:
        raise _TimeUp

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextlib.contextmanager
def _new_figures() -> Iterator[Any]:
    """Keep the figures that a case draws off the screen, and give a way to list them."""
    plt: Any = sys.modules.get("matplotlib.pyplot")
    before, show = (set(plt.get_fignums()), plt.show) if plt else (set(), None)

    def figures() -> "list[Any]":
        now: Any = sys.modules.get("matplotlib.pyplot")
        return [now.figure(n) for n in now.get_fignums() if n not in before] if now else []

    if plt:
        plt.show = lambda *args, **kwargs: None
    try:
        yield figures
    finally:
        if plt:
            plt.show = show
        for figure in figures():
            sys.modules["matplotlib.pyplot"].close(figure)


def _describe_plot(value: Any, figures: "list[Any]") -> "dict[str, Any]":
    drawn = [axes for figure in figures for axes in figure.axes]
    axes = (
        value if hasattr(value, "get_xlabel") else next(iter(getattr(value, "axes", drawn)), None)
    )
    if axes is None:
        raise LookupError("no plot was drawn")
    legend = axes.get_legend()
    facets = {
        "title": axes.get_title() or axes.get_title("left") or axes.figure.get_suptitle(),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "bars": [v for group in axes.containers for v in getattr(group, "datavalues", ())],
        "lines": [line.get_xydata()[:, 1] for line in axes.lines],
        "points": [point for group in axes.collections for point in group.get_offsets()],
    }
    return {name: describe(facet) for name, facet in facets.items()}
