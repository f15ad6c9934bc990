"""What a chart shows, in the units of its axes. frontend/charts/ renders it.

A coordinate is a number or an array, and NaN is a point that is not drawn. During a drag an array may have a row for
each frame: shape (frames, 1) for one point and (frames, points) for several. Rows of unequal length end in NaN.
Texts are plain, never markup, and may come from `format_per_frame` and `select_per_frame`. They may contain a user's
text: the renderer replaces control characters and isolates right-to-left text.
"""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from oracle_core.validation import Numbers

from .html import EMPTY_HTML, Html
from .parameters import Choice, Number

MarkStyle = Literal[
    "line",  # through the points x, y; so are the next three
    "thin",
    "dashed",
    "dotted",
    "curves",  # several faint lines over the same x: y holds one after another
    "hline",  # across the plot at y
    "vline",  # up the plot at x, as far as y if that is given
    "segments",  # each from x0, y0 to x, y; a start that is not given equals the end
    "band",  # a translucent area between y0 and y along x, or across the plot if x is None
    "shaded_rects",  # translucent rectangles from x0, y0 to x, y; up the plot if y is None
    "rects",  # the same, solid
    "dots",
    "small_dots",
    "rings",
    "diamond",
    "large_ring",  # a wide ring about one point
    "point",  # the current setting; clamped to the plot area
]


@dataclass
class Mark:
    style: MarkStyle
    color: str  # a name from frontend/styles/colors.css
    x: Numbers
    y: Numbers
    name: str = ""  # for the tooltip and the CSV; an unnamed bar has the tooltip of the mark at its tip
    _: KW_ONLY
    x0: Numbers = None
    y0: Numbers = None
    size: Numbers = None  # multiplies the style's stroke or marker
    count: Numbers = None  # draw only this many of the points
    term: str = ""  # highlighted together with the element whose data-term is this
    items: Sequence[str] = ()  # a name for each point or curve; an item is highlighted in every mark that has it
    ghost: bool = False  # after a change, its previous position is drawn in grey


@dataclass
class Label:
    """Text beside a point. None for x or y means the axis's `high` end.

    Labels never overlap or leave the plot area: earlier ones have priority, and a later one is moved, wrapped or, if no
    free space remains, omitted.
    """

    text: str
    color: str
    x: Numbers
    y: Numbers
    side: Literal["right", "left", "above", "below", "on"] = "right"


@dataclass
class Axis:
    title: str
    low: float
    high: float
    log: bool = False
    ticks: Sequence[tuple[float, str]] | None = None  # (value, text); the renderer hides texts that would overlap
    follows_drag: bool = False  # if False, the axis is fixed during a drag, so that the marks visibly move


@dataclass
class Handle:
    """Lets the chart's "point" be dragged along one axis, as the parameter's slider can."""

    parameter: Number
    axis: Literal["x", "y"] = "x"
    stop_positions: Numbers = None  # where each of the slider's stops lies on that axis, if not at its own value


@dataclass
class Chart:
    id: str  # charts with the same id have the same meaning, so axes and ghosts carry over between them
    title: str
    caption: Html  # the sentence that reads the chart
    x: Axis
    y: Axis
    marks: list[Mark]
    labels: list[Label]
    _: KW_ONLY
    handles: list[Handle] = field(default_factory=list)
    actions: Html = EMPTY_HTML  # buttons that belong to this chart
    menu: Choice | None = None  # completes the title
    ghost_label: str = ""  # short text for the ghost of its point, shown after "before:"
    table: Sequence[Sequence[Any]] = ()  # its CSV, if that is more than the named marks


def round_axis_limit(value: float) -> float:
    """Round `value` up to a coarse grid, so that a small change in the data leaves the axis unchanged."""
    value = min(max(value, 1e-300), 1e300)
    scale = 10.0 ** math.floor(math.log10(value))
    return next(step * scale for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12) if step * scale >= value)
