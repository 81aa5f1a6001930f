"""Draw the class report's plots, each as a PNG data URI."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lessonrun.grading.reports.statistics import Item

_BLUE, _ORANGE = "#2b6cb0", "#c05621"
_WEAK = 0.2
"""A question that discriminates less than this is commonly thought to need a look."""
_LONGEST_LABEL = 22
_INCHES = 5.6
"""Narrow enough to read on a phone."""


def distribution(points: Sequence[float], max_points: float) -> str:
    """Plot a histogram of the learners' points."""
    figure = Figure(figsize=(_INCHES, 2.2), layout="constrained")
    axes = _hide_frame(figure.subplots())
    top = max(max_points, *points) or 1
    axes.hist(points, np.linspace(0, top, 11).tolist(), color=_BLUE, edgecolor="white")
    axes.set(xlabel="Points", ylabel="Learners", xlim=(0, top))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _data_uri(figure)


def questions(items: Sequence[Item]) -> str:
    """Plot each question's difficulty and discrimination."""
    correlations = [item.discrimination or 0 for item in items]
    figure, (left, right) = _panels(items)
    _bars(left, [item.difficulty for item in items], "Mean share of points")
    _bars(
        right,
        correlations,
        "Discrimination",
        [_ORANGE if r < _WEAK else _BLUE for r in correlations],
    )
    left.set_xlim(0, 1)
    left.xaxis.set_major_formatter(PercentFormatter(1))
    right.set_xlim(min(0, *correlations) - 0.05, 1)
    right.axvline(_WEAK, color="grey", linestyle=":")
    return _data_uri(figure)


def effort(items: Sequence[Item]) -> str:
    """Plot each question's mean attempts, and the share of learners who took a hint."""
    figure, (left, right) = _panels(items)
    _bars(left, [item.mean_attempts for item in items], "Mean attempts")
    _bars(right, [item.hinted_share for item in items], "Took a hint")
    right.set_xlim(0, 1)
    right.xaxis.set_major_formatter(PercentFormatter(1))
    return _data_uri(figure)


def _panels(items: Sequence[Item]) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(_INCHES, 0.8 + 0.3 * len(items)), layout="constrained")
    panels = [_hide_frame(axes) for axes in figure.subplots(1, 2, sharey=True)]
    labels = [item.question.title[:_LONGEST_LABEL] for item in items]
    panels[0].set_yticks(range(len(items)), labels, parse_math=False)
    panels[0].invert_yaxis()
    return figure, panels


def _bars(
    axes: Axes, values: Sequence[float | None], title: str, colours: str | list[str] = _BLUE
) -> None:
    axes.barh(range(len(values)), [value or 0 for value in values], color=colours)
    axes.set_title(title, loc="left", fontsize=10)


def _hide_frame(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _data_uri(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=220, transparent=True)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
