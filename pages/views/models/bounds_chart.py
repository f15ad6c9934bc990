"""The Bounds tab: the excess over many samples, beside what each bound allows."""

import math
from typing import Any

import numpy as np

from oracle_core import Law
from oracle_ui.framework.chart import Axis, Chart, Label, Mark
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_confidence, format_integer, format_result
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.theorems import THEOREMS
from pages.views.sampling.level_markers import EXCESS_AXIS_TITLE, ExcessLevel, build_level_markers

from .model_selection import TRIAL_COUNT, ModelSelection

_Y_AXIS = Axis("repeats with a larger excess", 0, 104, ticks=[(0, "0%"), (50, "50%"), (100, "100%")])
_LABEL_MARGIN = 0.55  # right of the largest level, as a fraction of the decades left of it


def build_bounds_chart(selection: ModelSelection) -> Chart:
    law, delta = selection.run_repeats().law, selection.values["delta"]
    quantile = ExcessLevel(
        f"{format_confidence(delta)} stay within", "winner", law.quantile(1 - delta), is_observed=True
    )
    bounds = [
        ExcessLevel(theorem.label, theorem.color, theorem.compute_bound(selection.bound_values).excess)
        for theorem in THEOREMS
    ]
    x_axis = _build_excess_axis(law, bounds)

    # The survival function is a staircase that falls at every excess that occurred.
    drops = law.excess[(law.excess > x_axis.low) & (law.probability > 0)]
    corners = np.array([x_axis.low, *drops.repeat(2)])
    percentages = 100 * law.exceeds(np.array([x_axis.low, *drops])).repeat(2)[:-1]
    marks, labels = build_level_markers([quantile, *bounds], 96, 14)
    marks[0].x = labels[0].x = np.maximum(quantile.excess, x_axis.low)  # 0 has no position on a logarithmic axis
    marks[:0] = [
        Mark(
            "shaded_rects",
            "ghost",
            None,
            None,
            "beyond the worst model’s excess",
            x0=np.maximum(selection.max_excess, x_axis.low),
        ),
        Mark("band", "winner", corners, percentages, y0=0),
        Mark("line", "winner", corners, percentages, "repeats with a larger excess", size=0.8),
    ]
    labels.append(Label("says nothing", "muted", None, 8, "left"))
    if law.exceeds(0) == 0:
        labels.append(Label("no repeat had any excess", "winner", x_axis.low, 8))
    caption = _render_caption(selection, quantile, bounds)
    table = _build_table(selection, law, [quantile, *bounds]) if not selection.values["is_dragged"] else ()
    title = "What happens, and what the bounds allow"
    return Chart("guarantees", title, caption, x_axis, _Y_AXIS, marks, labels, table=table)


def _build_excess_axis(law: Law, bounds: list[ExcessLevel]) -> Axis:
    """Return an axis from below the median positive excess to beyond the largest of `bounds`."""
    median_positive_excess = law.quantile(1 - law.exceeds(0) / 2) or 1
    low_power = min(max(math.floor(math.log10(median_positive_excess) - 0.5), -7), -3)
    high_power = math.log10(max(1, *(float(np.max(bound.excess)) for bound in bounds)))
    high_power = min(high_power + _LABEL_MARGIN * (high_power - low_power), 305)
    return Axis(EXCESS_AXIS_TITLE, 10.0**low_power, 10.0**high_power, log=True)


def _render_caption(selection: ModelSelection, quantile: ExcessLevel, bounds: list[ExcessLevel]) -> Html:
    smallest_bound = np.min(np.broadcast_arrays(*(bound.excess for bound in bounds)), axis=0)
    return format_html(
        'In at least {confidence} of {total} repeats the excess is at most <b class="winner">{quantile}</b>. {verdict}',
        confidence=format_confidence(selection.values["delta"]),
        total=format_integer(TRIAL_COUNT),
        quantile=format_result(quantile.excess),
        verdict=select_per_frame(
            smallest_bound >= selection.max_excess,
            "These bounds say nothing: in the grey area, even the worst model meets them.",
            format_per_frame(_format_looseness, smallest_bound, quantile.excess),
        ),
    )


def _format_looseness(bound: float, quantile: float) -> str:
    if bound >= 2 * quantile > 0:
        return f"The smaller of these bounds allows about {format_integer(bound / quantile)} times as much."
    return f"The smaller of these bounds allows {format_result(bound)}."


def _build_table(selection: ModelSelection, law: Law, levels: list[ExcessLevel]) -> list[tuple[Any, ...]]:
    """Return the CSV's rows, without the heights of the vertical lines, which mean nothing."""
    columns = (law.excess.tolist(), law.probability.tolist(), law.exceeds(law.excess).tolist())
    return [
        ("series", "excess R − R*", "share of the repeats", "share with a larger excess"),
        *(("law of the excess", *cells) for cells in zip(*columns, strict=True)),
        *((level.name, float(level.excess), "", "") for level in levels),
        ("The worst model", selection.max_excess.item(), "", ""),
    ]
