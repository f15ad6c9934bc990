"""Real models: noisy points, fitted curves, and a winner that is not always the best."""

from collections.abc import Callable
from functools import partial

import numpy as np

from oracle_core.validation import Numbers
from oracle_ui.framework.chart import Chart
from oracle_ui.framework.page import DragMode, Page, PerFrameDrag, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Values
from pages.views.sampling.fitting import estimate_fit_cost
from pages.views.sampling.parameters import clamp_to_limits, format_limits, render_limit_notice
from pages.views.sampling.picture import MAX_DRAGGED_CURVES, MAX_DRAGGED_DOTS

from . import details, summary
from .bounds_chart import build_bounds_chart
from .code_export import export_code
from .complexity_charts import build_scores_chart, build_wins_chart
from .curves_chart import build_curves_chart
from .model_selection import ModelSelection
from .parameters import BOUNDS_TAB, CURVES_TAB, DEFAULTS, REPEATS_TAB, get_controls, get_tab

_BOUND_KEYS = ("delta", "eta")  # they change the bounds, and no sample


def build_view(values: Values, dragged_key: str = "") -> ViewModel:
    selection = ModelSelection(clamp_to_limits(values) | {"is_dragged": bool(dragged_key)})

    def build_chart(builder: Callable[[ModelSelection], Chart]) -> Chart:
        chart = builder(selection)
        if limits := format_limits(values):  # an exported chart lists the requested values
            chart.title += f", at {limits}"
        return chart

    charts: dict[str, Callable[[], Chart] | None] = {
        "Curves": partial(build_chart, build_curves_chart),
        "Scores": partial(build_chart, build_scores_chart),
    }
    if values["truth"]:
        has_repeats = dragged_key in ("", *_BOUND_KEYS)
        charts["1,000 repeats"] = partial(build_chart, build_wins_chart) if has_repeats else None
        charts["Bounds"] = partial(build_chart, build_bounds_chart) if has_repeats else None
    return ViewModel(
        lead=summary.render_lead(selection),
        charts=charts,
        headline=render_limit_notice(values),
        details=None if dragged_key else details.render_details(selection, get_tab(values) == BOUNDS_TAB),
        key_result=summary.build_key_result(selection),
    )


def get_drag_mode(values: Values, key: str) -> DragMode:
    build_frames = partial(build_view, dragged_key=key)
    if key == "M":  # the arrays' shapes differ between frames
        return PerFrameDrag(build_frames)
    return VectorizedDrag(build_frames, estimate_frame_cost=partial(_estimate_frame_cost, dragged_key=key))


def estimate_cost(values: Values) -> float:
    """Return the milliseconds of CPU for an uncached view. The true curve, which may be hidden, does not affect it."""
    values, tab = clamp_to_limits(values), get_tab(values)
    cost = 2 + estimate_fit_cost(values) + 0.02 * values["M"]
    if tab >= REPEATS_TAB:
        cost += 3 + 0.011 * values["n"]
    if tab == BOUNDS_TAB:  # the certificate
        cost += 1 + 7e-5 * values["n"] * values["M"]
    return float(cost)


def _estimate_frame_cost(values: Values, dragged_key: str) -> Numbers:
    values = clamp_to_limits(values)
    cost = 0.05 + 2e-4 * values["M"]
    if dragged_key in ("noise", "train"):  # each frame has its own fit, scores, dots and curves
        cost = cost + estimate_fit_cost(values) + 0.2 + 2e-5 * values["n"]
        if get_tab(values) == CURVES_TAB:
            cost = cost + 3e-5 * (
                np.minimum(values["n"], MAX_DRAGGED_DOTS) + 101 * min(values["M"], MAX_DRAGGED_CURVES)
            )
    return cost


PAGE = Page(
    path="models",
    title="Real models",
    question="Is the winner really the best model?",
    defaults=DEFAULTS,
    get_controls=get_controls,
    build_view=build_view,
    get_drag_mode=get_drag_mode,
    estimate_cost=estimate_cost,
    render_statement=details.render_statement,
    export_code=export_code,
    get_hidden_keys=lambda values: () if values["truth"] else ("shape",),
)
