"""A map over η and n, colored by the largest part of the excess."""

import math

import numpy as np

from oracle_core import Bound
from oracle_core.validation import MAX_COUNT, Array, Numbers
from oracle_ui.framework.chart import Chart, Handle, Label, Mark
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import format_count, format_result
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.parameters.shared import ETA, N
from pages.theorems.squared_error import THEOREM

from ..common.axes import build_axis, build_grid


def build_largest_term_chart(values: Values, bound: Bound) -> Chart:
    etas, y_axis = build_grid(ETA, values), build_axis(N, values["n"])
    with np.errstate(over="ignore"):  # the oracle factor's share exceeds the tolerance term where 2ηR* > ε
        split = np.clip(np.divide(values["epsilon"], np.maximum(2 * values["r_star"], 1e-300)), etas[0], etas[-1])

    def build_upper_band(color: str, name: str, x: Array) -> Mark:
        bottom = np.minimum(_compute_crossover_n(values, x), y_axis.high)
        return Mark("band", color, x, y_axis.high, f"{name} is largest", y0=bottom, term=color)

    def build_upper_label(color: str, name: str, start: Numbers, end: Numbers) -> Label:
        x = np.clip((start + end) / 2, ETA.stops[0], ETA.stops[-1])
        bottom = _compute_crossover_n(values, x)
        is_visible = (end - start > 0.02) & (bottom < y_axis.high / 2)
        return Label(select_per_frame(is_visible, name), color, x, np.sqrt(bottom * y_axis.high), "on")

    marks = [
        Mark(
            "band", "penalty", etas, _compute_crossover_n(values, etas), "the penalty is largest", y0=1, term="penalty"
        ),
        build_upper_band("optimization", "the tolerance", np.minimum(etas, split)),
        build_upper_band("oracle", "the oracle factor’s share", np.maximum(etas, split)),
        Mark("point", "ink", values["eta"], values["n"], "current setting"),
    ]
    penalty_top = np.minimum(_compute_crossover_n(values, 0.3), y_axis.high)
    labels = [
        Label("you are here", "ink", values["eta"], values["n"], "right"),
        build_upper_label("optimization", "tolerance", 0, split),
        build_upper_label("oracle", "oracle factor", split, 1),
        Label(select_per_frame(penalty_top > 1, "selection penalty"), "penalty", 0.3, np.sqrt(penalty_top), "on"),
    ]
    caption = format_html(
        'Of this [[excess]], {penalty} comes from the <b class="penalty">penalty</b>, {share} from the '
        '<b class="oracle">oracle factor</b> and {tolerance} from the <b class="optimization">tolerance</b>. '
        "The map shows the largest. {crossover}",
        penalty=format_result(bound.penalty),
        share=format_result(_compute_factor_share(values, bound)),
        tolerance=format_result(bound.optimization),
        crossover=format_per_frame(_format_crossover, _compute_crossover_n(values, values["eta"])),
    )
    x_axis, handles = build_axis(ETA, values["eta"]), [Handle(ETA, "x"), Handle(N, "y")]
    return Chart(
        "largest", "Which part of the excess is largest", caption, x_axis, y_axis, marks, labels, handles=handles
    )


def _compute_factor_share(values: Values, bound: Bound) -> Numbers:
    """Return the oracle term minus R*."""
    return (bound.oracle_factor - 1) * values["r_star"]


def _compute_crossover_n(values: Values, eta: Numbers) -> Numbers:
    """Return the n below which the penalty is the largest part. It falls as 1/n, and the others are constant in n."""
    bound = THEOREM.compute_bound(values | {"n": 1, "eta": eta})
    largest_constant = np.maximum(_compute_factor_share(values, bound), bound.optimization)
    with np.errstate(divide="ignore", over="ignore"):
        return np.clip(np.divide(bound.penalty, largest_constant), 1, 10.0 * MAX_COUNT)


def _format_crossover(n: float) -> str:
    if n <= 1:
        return "At this η it is never the penalty."
    limit = "at least 10¹² examples" if n > MAX_COUNT else format_count(math.ceil(n) - 1, "example")
    return f"At this η it is the penalty up to {limit}."
