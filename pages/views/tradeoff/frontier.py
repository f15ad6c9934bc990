"""The frontier: the selection penalty against the oracle factor, as η varies."""

import numpy as np

from oracle_core import Bound
from oracle_core.validation import Numbers
from oracle_ui.framework.chart import Axis, Chart, Handle, Label, Mark, round_axis_limit
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import format_parameter, format_result
from oracle_ui.framework.parameters import Values
from pages.parameters.shared import ETA
from pages.theorems.squared_error import THEOREM

from ..common.axes import build_grid


def build_frontier_chart(values: Values, bound: Bound, tuned_eta: Numbers) -> Chart:
    curve = THEOREM.compute_bound(values | {"eta": build_grid(ETA, values)})
    tuned = THEOREM.compute_bound(values | {"eta": tuned_eta})
    stop_factors = THEOREM.compute_bound(values | {"eta": np.array(ETA.stops)}).oracle_factor

    # A unit of oracle factor adds R* to the oracle term and ε/2 to the tolerance term.
    factor_weight = values["r_star"] + values["epsilon"] / 2
    tangent = tuned.penalty - factor_weight * (curve.oracle_factor - tuned.oracle_factor)
    label_offset = np.minimum(tuned.penalty / np.maximum(2 * factor_weight, 1e-300), 1)
    label_x, label_y = tuned.oracle_factor + label_offset, tuned.penalty - factor_weight * label_offset

    eta_label = f"η = {format_parameter(values['eta'])}"
    marks = [
        Mark("dashed", "muted", curve.oracle_factor, tangent, "the same bound as at η*"),
        Mark("line", "ink", curve.oracle_factor, curve.penalty, "frontier", ghost=True),
        Mark("segments", "penalty", bound.oracle_factor, bound.penalty, "penalty", y0=0, term="penalty"),
        Mark("segments", "oracle", bound.oracle_factor, bound.penalty, "oracle factor", x0=1, term="oracle"),
        Mark("diamond", "ink", tuned.oracle_factor, tuned.penalty, "the best η"),
        Mark("point", "ink", bound.oracle_factor, bound.penalty, "current setting", ghost=True),
    ]
    labels = [
        Label(eta_label, "ink", bound.oracle_factor, bound.penalty, "above"),
        Label("best η", "ink", tuned.oracle_factor, tuned.penalty, "above"),
        Label(f"equal bound: {format_result(tuned.total)}", "muted", label_x, label_y, "right"),
        Label("penalty", "penalty", bound.oracle_factor, bound.penalty / 4, "left"),
        Label("oracle factor", "oracle", (1 + bound.oracle_factor) / 2, bound.penalty, "below"),
    ]
    caption = format_html(
        r'Each $\eta$ is a point of the curve. Left of its lowest point, a smaller <b class="oracle">oracle factor</b> '
        'costs a larger <b class="penalty">penalty</b>. All points of the dashed line give the same bound, and it '
        r"touches the curve at $\eta^* = #eta$.",
        eta=format_result(tuned_eta),
    )
    max_factor = max(3, 1.3 * float(np.max(bound.oracle_factor)))
    max_penalty = float(np.max(np.maximum(2.4 * tuned.penalty, 1.3 * bound.penalty)))
    return Chart(
        "frontier",
        "The frontier: penalty against oracle factor",
        caption,
        Axis("oracle factor (1 + η)/(1 − η)", 1, round_axis_limit(max_factor)),
        Axis("selection penalty", 0, round_axis_limit(max_penalty)),
        marks,
        labels,
        handles=[Handle(ETA, "x", stop_factors)],
        ghost_label=eta_label,
    )
