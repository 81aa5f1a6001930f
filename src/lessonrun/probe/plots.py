"""Catch the figures that a case draws, and describe them."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .values import describe


@contextlib.contextmanager
def new_figures() -> Iterator[Callable[[], list[Any]]]:
    """Keep the figures that are drawn in the block off the screen. Gives a way to list them."""
    plt: Any = sys.modules.get("matplotlib.pyplot")
    before, show = (set(plt.get_fignums()), plt.show) if plt else (set(), None)

    def figures() -> list[Any]:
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


def describe_plot(value: Any, figures: list[Any]) -> dict[str, Any]:
    """The facets of the axes that a case gave, or else of the first that it drew."""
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
