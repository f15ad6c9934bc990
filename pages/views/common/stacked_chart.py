"""A bound's terms as stacked bands, against one parameter."""

import numpy as np

from oracle_core import Bound
from oracle_core.validation import HALF_WIDTH, MAX_COUNT, Numbers
from oracle_ui.framework.chart import Axis, Chart, Handle, Label, Mark, round_axis_limit
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.parameters import Number, Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import ETA, N
from pages.theorems.theorem import Theorem

from .axes import build_axis, build_grid
from .pin import draw_pin
from .target import TargetSolution

_MIN_LABELLED_FRACTION = 0.02  # of the total. A thinner band is not visible.


def build_stacked_chart(
    theorem: Theorem, values: Values, bound: Bound, target: TargetSolution, parameter: Number, caption: Html
) -> Chart:
    value, r_star = values[parameter.key], values["r_star"]
    grid = build_grid(parameter, values)
    curve = theorem.compute_bound(values | {parameter.key: grid})
    total = format_result(bound.total)

    marks, bottom = [], 0.0
    for term in theorem.terms:
        top = curve.total if term is theorem.terms[-1] else bottom + term.get_value(curve)
        marks.append(Mark("band", term.color, grid, top, term.name, y0=bottom, term=term.color))
        bottom = top
    marks += [
        Mark("line", "ink", grid, curve.total, "bound", ghost=True),
        Mark("point", "ink", value, bound.total, "current setting", ghost=True),
    ]
    x_axis = build_axis(parameter, value)
    labels = [
        Label(f"bound {total}", "ink", value, bound.total, "right"),
        *_build_band_labels(theorem, values, bound, parameter, x_axis),
    ]
    if theorem.is_tunable:  # otherwise R* is the top of the oracle's band
        marks.append(Mark("hline", "oracle", None, r_star, "the oracle’s risk R*"))
        labels.append(Label("the oracle’s risk R*", "oracle", None, r_star, "below"))
    if target.is_requested or (theorem.is_tunable and parameter is not ETA):  # a page's first chart has one number
        marks.append(Mark("segments", "ink", value, bound.total, "excess", y0=r_star, size=0.6))
        labels.append(_build_excess_label(values, bound, parameter))

    max_total = float(np.max(bound.total))
    target_level = float(np.max(r_star)) + target.excess if target.is_requested else 0
    y_axis = Axis(
        "bound on the winner’s risk R",
        0,
        round_axis_limit(max(1.7 * max_total, min(1.15 * target_level, 5 * max_total))),
    )
    title = f"The bound against {parameter.symbol}"
    chart = Chart(
        parameter.key, title, caption, x_axis, y_axis, marks, labels, handles=[Handle(parameter)], ghost_label=total
    )
    target.draw_target(chart, parameter.key)
    draw_pin(chart, theorem, values, parameter, "total")
    return chart


def render_axis_caption(theorem: Theorem, values: Values, bound: Bound, parameter: Number) -> Html:
    """Return the sentence that says how the bound depends on `parameter`, which is not η."""
    key, value = parameter.key, values[parameter.key]

    def render_total(new_value: Numbers) -> Html:
        return format_html(
            "<b>{total}</b>", total=format_result(theorem.compute_bound(values | {key: new_value}).total)
        )

    def render_increase(change: str, new_value: Numbers, is_valid: Numbers) -> Html:
        total = render_total(np.where(is_valid, new_value, value))
        sentence = format_html(" {change} would lift the bound to {total}.", change=change, total=total)
        return select_per_frame(is_valid, sentence)

    match key:
        case "n":
            floor = format_html(
                "However many you have, the bound allows an excess above <b>{floor}</b>.",
                floor=format_result(bound.floor),
            )
            opening = Html('More examples shrink the <b class="penalty">penalty</b> and nothing else. ')
            return opening + select_per_frame(bound.floor > 0, floor, "Here it is all of the excess.")
        case "M":
            opening = format_html(r'More models raise the <b class="penalty">penalty</b>, but only through $\log M$.')
            return opening + render_increase("Ten times as many", 10.0 * value, 10.0 * value <= MAX_COUNT)
        case "delta":
            opening = format_html(
                r'Being surer raises the <b class="penalty">penalty</b>, but only through $\log(1/\delta)$.'
            )
            return opening + render_increase("A tenth of this chance", value / 10, value > 1e-299)
        case "epsilon":
            return format_html(
                r'The <b class="optimization">tolerance</b> adds {term}, whatever the data. An exact search, with '
                r"$\varepsilon = 0$, has a bound of {total}.",
                term=format_result(bound.optimization),
                total=render_total(0),
            )
        case _:
            opening = format_html(
                'Wider values allow noisier scores, so the <b class="penalty">penalty</b> grows as $B^2$ does.'
            )
            return opening + render_increase("Twice the range", 2 * value, 2 * value <= HALF_WIDTH.high)


def _build_excess_label(values: Values, bound: Bound, parameter: Number) -> Label:
    """Label the segment from R* to the bound, on the side where its band is thicker."""
    text, x = f"excess ≤ {format_result(bound.excess)}", values[parameter.key]
    if parameter is N:
        return Label(text, "ink", x, bound.total - 0.7 * bound.penalty, "left")
    return Label(text, "ink", x, values["r_star"] + bound.excess / 5, "right")


def _build_band_labels(theorem: Theorem, values: Values, bound: Bound, parameter: Number, axis: Axis) -> list[Label]:
    """Label the penalty on one side of the current point, and the two lower terms on the other."""
    oracle, tolerance, penalty = theorem.terms
    left_x, right_x = (
        _offset_value(parameter, axis, values, fraction) for fraction in (-0.2 if parameter is N else -0.14, 0.3)
    )
    left, right = (theorem.compute_bound(values | {parameter.key: x}) for x in (left_x, right_x))
    penalty_top = np.minimum(left.total, 1.6 * bound.total)  # the band's own top may be outside the plot
    oracle_top = np.minimum(right.oracle_term, bound.total)
    oracle_bottom = np.where(oracle_top > 2 * values["r_star"], values["r_star"], 0)
    anchors = [
        (penalty, "penalty", left_x, (left.total - left.penalty + penalty_top) / 2),
        (tolerance, "tolerance", right_x, right.oracle_term + right.optimization / 2),
        (oracle, oracle.name, right_x, (oracle_bottom + np.where(oracle_bottom > 0, oracle_top, values["r_star"])) / 2),
    ]
    return [
        Label(
            select_per_frame(term.get_value(bound) > _MIN_LABELLED_FRACTION * bound.total, text), term.color, x, y, "on"
        )
        for term, text, x, y in anchors
    ]


def _offset_value(parameter: Number, axis: Axis, values: Values, fraction: float) -> Numbers:
    """Return the parameter's value moved by `fraction` of `axis`, in reverse if that would leave the axis."""
    scale = np.log if axis.log else np.asarray
    low, position, high = scale(axis.low), scale(values[parameter.key]), scale(axis.high)
    offset, margin = fraction * (high - low), 0.06 * (high - low)
    is_inside = (low + margin < position + offset) & (position + offset < high - margin)
    moved = np.where(is_inside, position + offset, position - offset)
    if axis.log:
        moved = np.maximum(np.exp(moved), build_grid(parameter, values)[..., :1])
    return moved.round() if parameter.domain.is_integer else moved
