"""The excess against n on log axes, where each rate is a slope."""

import math

import numpy as np

from oracle_core import Crossings, crossings
from oracle_core.experiment import SAMPLE_SIZE
from oracle_core.validation import MAX_COUNT, Array, Numbers
from oracle_ui.framework.chart import Axis, Chart, Handle, Label, Mark
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_count, format_integer, format_parameter, format_result
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.parameters.shared import SAMPLE_N
from pages.theorems.theorem import get_loss_bound

from ..common.axes import build_axis, build_grid
from ..common.pin import draw_pin
from .comparison import GAP_GRID, HOEFFDING, SQUARED_ERROR, TUNED, Comparison


def build_bounds_chart(values: Values, comparison: Comparison) -> Chart:
    """The y axis ends near L, above which a bound says nothing."""
    n, gap, grid = values["n"], comparison.hardest_gap, build_grid(SAMPLE_N, values)
    chart, hoeffding, squared = _build_base_chart("excess", values, comparison)
    larger = np.maximum(comparison.hoeffding.excess, comparison.squared.excess)
    chart.y.high = min(chart.y.high, max(float(np.max(get_loss_bound(values))), 3 * float(np.max(larger))))
    inside_y = comparison.gap_curve[..., -3:-2] / 2  # below the curve at every smaller n
    chart.labels += [
        _build_label("squared error", "squared", grid, squared, 7e4, is_above=True),
        _build_label("Hoeffding", "hoeffding", grid, hoeffding, 3e5, is_above=False),
        Label("no valid bound goes here", "muted", 40, np.where(inside_y > chart.y.low, inside_y, np.nan), "on"),
        Label("luck " + format_result(np.nan_to_num(gap)), "muted", n, _mask_zeros(gap), "left"),
    ]
    for color, y in (("hoeffding", comparison.hoeffding.excess), ("squared", comparison.squared.excess)):
        chart.labels += [
            Label(select_per_frame(y == larger, format_result(y)), color, n, y, "above"),
            Label(select_per_frame(y < larger, format_result(y)), color, n, y, "below"),
        ]
    luck = format_html(
        " Here [[hardest|luck]] can really cost {gap}, so no valid bound is lower.",
        gap=format_result(np.nan_to_num(gap)),
    )
    limit = f" The grey region is computed up to {format_count(SAMPLE_SIZE.high, 'example')}."
    chart.caption += "." + select_per_frame(gap > 0, luck, select_per_frame(np.isnan(gap), limit))
    draw_pin(chart, SQUARED_ERROR, values, SAMPLE_N, "excess")
    return chart


def build_slopes_chart(values: Values, comparison: Comparison) -> Chart:
    grid, gaps = build_grid(SAMPLE_N, values), _mask_zeros(comparison.gap_curve)
    tuned = SQUARED_ERROR.compute_bound(values | TUNED | {"n": grid}).excess
    chart, hoeffding, squared = _build_base_chart("slopes", values, comparison)
    chart.y.low = min(chart.y.low, _round_down_to_decade(np.nanmin(np.r_[tuned.min(), gaps.ravel()])))
    chart.marks.insert(2, Mark("dashed", "squared", grid, tuned, "squared error, best η"))
    chart.labels += [
        _build_label(name + _format_slope(x, curve, n), color, x, curve, n, is_above)
        for name, color, x, curve, n, is_above in (
            ("", "squared", grid, squared, 3e5, True),
            ("Hoeffding, ", "hoeffding", grid, hoeffding, 1e5, True),
            ("best η, ", "squared", grid, tuned, 1e6, False),
            ("worst-case luck, ", "muted", GAP_GRID, gaps, 1e4, False),
            ("squared error, ", "squared", grid, squared, 3, True),
        )
    ]
    arguments, floor = SQUARED_ERROR.get_arguments(values, omit="n"), comparison.squared.floor
    fixed_range = crossings(**arguments)
    for x in (fixed_range.first, fixed_range.last):
        is_visible = (x > 1) & (x <= chart.x.high)
        y = np.where(is_visible, SQUARED_ERROR.compute_bound(values | {"n": np.maximum(x, 1.0)}).excess, np.nan)
        chart.marks.append(Mark("rings", "ink", x, y, "the bounds cross"))
        chart.labels.append(Label(select_per_frame(is_visible, f"n = {format_integer(x)}"), "ink", x, y, "above"))
    chart.caption += format_html(
        r"{floor}; with the best $\eta$, {tuned}. A slope of −1 is the rate $1/n$.",
        floor=select_per_frame(floor > 0, f", and levels off at {format_result(floor)}"),
        tuned=_render_range(crossings(**arguments | TUNED)),
    )
    draw_pin(chart, SQUARED_ERROR, values, SAMPLE_N, "excess")
    return chart


def _build_base_chart(chart_id: str, values: Values, comparison: Comparison) -> tuple[Chart, Array, Array]:
    """Return a chart without labels, whose caption is unfinished, and the curves of the two bounds."""
    n, grid = values["n"], build_grid(SAMPLE_N, values)
    hoeffding, squared = (theorem.compute_bound(values | {"n": grid}).excess for theorem in (HOEFFDING, SQUARED_ERROR))
    gap, gaps = _mask_zeros(comparison.hardest_gap), _mask_zeros(comparison.gap_curve)
    squared_name = f"squared error, η = {format_parameter(values['eta'])}"
    marks = [
        Mark("band", "ghost", GAP_GRID, gaps, "no valid bound is here", y0=1e-9 * gaps),  # y0 is under the axis
        Mark("thin", "muted", GAP_GRID, gaps, "worst-case luck"),
        Mark("line", "hoeffding", grid, hoeffding, "Hoeffding"),
        Mark("line", "squared", grid, squared, squared_name, ghost=True),
        Mark("dots", "muted", n, gap, "worst-case luck, at your n"),
        Mark("dots", "hoeffding", n, comparison.hoeffding.excess, "Hoeffding, at your n"),
        Mark("point", "squared", n, comparison.squared.excess, f"{squared_name}, at your n", ghost=True),
    ]
    min_y = _round_down_to_decade(np.nanmin(np.r_[hoeffding.min(), squared.min(), gap.ravel()]))
    y_axis = Axis(
        "bound on the winner’s excess R − R*", min_y, 2 * float(max(hoeffding.max(), squared.max())), log=True
    )
    caption = format_html(
        '<b class="squared">Squared error</b> beats <b class="hoeffding">Hoeffding</b> {interval}',
        interval=_render_range(crossings(**SQUARED_ERROR.get_arguments(values, omit="n"))),
    )
    chart = Chart(chart_id, "The bounds against n", caption, build_axis(SAMPLE_N, n), y_axis, marks, [])
    chart.handles, chart.ghost_label = [Handle(SAMPLE_N)], format_result(comparison.squared.excess)
    return chart, hoeffding, squared


def _round_down_to_decade(value: float) -> float:
    """Return a power of ten that leaves a margin below `value`."""
    return float(10.0 ** math.floor(math.log10(max(value, 1e-300) / 1.5)))


def _mask_zeros(gaps: Numbers) -> Array:
    """Replace 0 by NaN, since a log axis cannot show it."""
    return np.where(gaps > 0, gaps, np.nan)


def _build_label(text: str, color: str, grid: Array, curve: Array, n: float, is_above: bool) -> Label:
    """Return a label near `n`. The curves fall, so it goes above and to the right, or below and to the left."""
    index = int(np.searchsorted(grid, n))
    y = curve[..., index, None] * (1.4 if is_above else 1 / 1.4)
    return Label(text, color, grid[index], y, "right" if is_above else "left")


def _format_slope(grid: Array, curve: Array, n: float) -> str:
    """Format the log-log slope of `curve` over the interval of `grid` that contains `n`."""
    end = int(np.searchsorted(grid, n))
    slopes = np.log(curve[..., end, None] / curve[..., end - 1, None]) / math.log(grid[end] / grid[end - 1])
    return format_per_frame(lambda slope: f"slope {round(slope, 1) + 0.0:g}".replace("-", "−"), np.nan_to_num(slopes))


def _render_range(n_range: Crossings) -> Html:
    last = select_per_frame(n_range.last >= MAX_COUNT, "at least 10¹²", format_integer(n_range.last))
    interval = format_html("for $n$ from {first} to {last}", first=format_integer(n_range.first), last=last)
    return select_per_frame(n_range.first > 0, interval, format_html("for no $n$"))
