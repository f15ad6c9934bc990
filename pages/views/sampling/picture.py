"""The chart of the examples, with every model's curve and a few highlighted ones."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from typing import Literal

import numpy as np

from oracle_core import Dictionary
from oracle_core.models.families import GRID
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.chart import Axis, Chart, Label, Mark, MarkStyle
from oracle_ui.framework.html import Html
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import select_per_frame

MAX_DRAGGED_DOTS = 2000
MAX_DRAGGED_CURVES = 40

_DOT_COUNT_THRESHOLDS = (80, 300, 1000, 3000)
_DOT_SIZES = np.array([0.8, 0.58, 0.42, 0.32, 0.22])
_MAX_DARK_DOTS = 300  # more are drawn pale, so that the curves stay visible
_FAINT_CURVE_STRIDE = 2  # over the grid; it halves the bytes of a drag
_LABEL_GAP = 0.26
_MIN_LABEL_DISTANCE = 0.6  # from y = 0


@dataclass(frozen=True)
class HighlightedCurve:
    """A curve with a label on a leader line. The label's x is fixed, so that it does not jump in a drag."""

    name: str  # in the tooltip and the CSV
    label: str
    color: str
    y: Array  # on the grid, of shape (201,) or (frames, 201); NaN hides the curve
    _: KW_ONLY
    label_index: int  # on the grid
    label_direction: Literal[1, -1]  # above or below the curves
    style: MarkStyle = "line"
    size: float = 1.2


def highlight_true_curve(dictionary: Dictionary) -> HighlightedCurve:
    name, y = "true curve", dictionary.truth
    return HighlightedCurve(name, name, "ink", y, label_index=120, label_direction=1, style="dashed", size=0.8)


def build_picture_chart(
    dictionaries: Sequence[Dictionary], values: Values, curves: Sequence[HighlightedCurve], caption: Html
) -> Chart:
    """Return the chart for the n and seed in `values`, with `curves` drawn in order.

    `dictionaries` has one entry, or one for each frame. If `values["is_dragged"]` is set, dots and curves are thinned.
    """
    is_dragged = values.get("is_dragged", False)
    dot_count = np.minimum(values["n"], MAX_DRAGGED_DOTS) if is_dragged else values["n"]
    marks = [
        _build_faint_curves(dictionaries, is_dragged),
        _build_examples(dictionaries, dot_count, values["seed"]),
        *(Mark(curve.style, curve.color, GRID, curve.y, curve.name, size=curve.size) for curve in curves),
    ]
    max_distance = np.maximum([[dictionary.B] for dictionary in dictionaries], 1) + 0.12
    y_limit = float(max_distance.max()) + 0.1
    x_axis, y_axis = Axis("input x", -1.02, 1.02), Axis("value y", -y_limit, y_limit)
    chart = Chart("picture", "The examples and the models", caption, x_axis, y_axis, marks, [])
    _add_labels(chart, curves, np.where(values["n"] > _DOT_COUNT_THRESHOLDS[0], values["noise"], 0), max_distance)
    return chart


def compute_dot_size(dot_count: Numbers) -> Numbers:
    return _DOT_SIZES[np.searchsorted(_DOT_COUNT_THRESHOLDS, dot_count)]


def _build_faint_curves(dictionaries: Sequence[Dictionary], is_dragged: bool) -> Mark:
    names = dictionaries[0].names
    stride = -(-len(names) // MAX_DRAGGED_CURVES) if is_dragged else 1
    y = np.array([dictionary.predictions[::stride, ::_FAINT_CURVE_STRIDE].ravel() for dictionary in dictionaries])
    size = 0.9 if len(names) <= MAX_DRAGGED_CURVES else 0.25 * stride**0.5  # thin, or they would merge into a slab
    return Mark("curves", "muted", GRID[::_FAINT_CURVE_STRIDE], y, "model", items=names[::stride], size=size)


def _build_examples(dictionaries: Sequence[Dictionary], dot_count: Numbers, seed: int) -> Mark:
    """A smaller sample is a prefix of a larger one, so the frames of a drag of n share one array."""
    samples = [dictionary.points(int(np.max(dot_count)), seed) for dictionary in dictionaries]
    x, y = samples[0][0], np.array([y for _, y in samples])
    color = select_per_frame(dot_count > _MAX_DARK_DOTS, "border", "muted")
    return Mark("dots", color, x, y, "example", count=dot_count, size=compute_dot_size(dot_count))


def _add_labels(chart: Chart, curves: Sequence[HighlightedCurve], cloud_depth: Numbers, max_distance: Array) -> None:
    """Place each label beyond all of `curves`, and beyond the examples within `cloud_depth` of the first."""
    for curve in reversed(curves):
        index, direction = curve.label_index, curve.label_direction
        heights = [direction * other.y[..., index, None] for other in curves]
        outermost = reduce(np.fmax, heights, heights[0] + cloud_depth)
        distance = np.clip(outermost + _LABEL_GAP, _MIN_LABEL_DISTANCE, max_distance)
        leader_end, leader_start = direction * (distance - 0.08), curve.y[..., index, None]
        chart.marks.append(Mark("segments", curve.color, GRID[index], leader_end, y0=leader_start, size=0.6))
        label = select_per_frame(~np.isnan(leader_start), curve.label)
        chart.labels.append(Label(label, curve.color, GRID[index], direction * distance, "on"))
