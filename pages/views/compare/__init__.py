"""Compare: both bounds against n, above the hardest gap ("worst-case luck"), which no valid bound can go below."""

import numpy as np

from oracle_ui.framework.components import render_colored_text, render_panel, render_table
from oracle_ui.framework.html import Html, format_html, join_html
from oracle_ui.framework.number_format import format_compared, format_count
from oracle_ui.framework.page import CodeExport, KeyResult, More, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Switch, Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.parameters.shared import DELTA, EPSILON, ETA, PIN, R_STAR, SAMPLE_N, SHARP, B, M
from pages.theorems import THEOREMS
from pages.theorems.theorem import export_bound_code, get_loss_bound, is_infeasible, require_feasible

from ..common.pin import make_pin_button
from .chart import build_bounds_chart, build_slopes_chart
from .comparison import (
    GAP_GRID,
    HOEFFDING,
    SQUARED_ERROR,
    TUNED,
    Comparison,
    compute_comparison,
    estimate_cost,
    estimate_frame_cost,
)

SLOPES = Switch("slopes", "", "Show slopes, and the best η")


def build_view(values: Values) -> ViewModel:
    require_feasible(values)
    comparison = compute_comparison(values)
    hoeffding, squared = comparison.hoeffding.excess, comparison.squared.excess
    is_squared_smaller = squared < hoeffding
    smaller, larger = np.minimum(hoeffding, squared), np.maximum(hoeffding, squared)
    color = select_per_frame(is_squared_smaller, SQUARED_ERROR.color, HOEFFDING.color)
    name = select_per_frame(is_squared_smaller, SQUARED_ERROR.name, HOEFFDING.name)
    result = KeyResult(format_compared(smaller, larger), f"{name} is smaller", color)
    is_reversed_by_tuning = (comparison.tuned.excess < hoeffding) & ~np.asarray(is_squared_smaller)
    is_vacuous = np.minimum(comparison.hoeffding.total, comparison.squared.total) >= get_loss_bound(values)
    lead = format_html(
        "It depends. Two theorems [[bound]] the winner’s [[excess]], and with {examples}, {name} is the "
        "smaller{condition}: {smaller}, against {larger}.{warning}",
        examples=format_count(values["n"], "example"),
        name=render_colored_text(color, name),
        condition=select_per_frame(is_reversed_by_tuning, format_html(r" until you [[eta|tune]] $\eta$")),
        smaller=render_colored_text(color, result.value),
        larger=select_per_frame(
            is_squared_smaller,
            render_colored_text(HOEFFDING.color, f"Hoeffding’s {format_compared(larger, smaller)}"),
            render_colored_text(SQUARED_ERROR.color, f"squared error’s {format_compared(larger, smaller)}"),
        ),
        warning=select_per_frame(
            is_vacuous, Html(' <b class="warning">But both say nothing: no excess here can be that high.</b>')
        ),
    )
    substitutions = join_html(
        render_panel(f"{theorem.label}, with your numbers in it", theorem.render_substitution(values))
        for theorem in THEOREMS
    )
    build_chart = build_slopes_chart if values["slopes"] else build_bounds_chart
    return ViewModel(
        key_result=result,
        lead=lead,
        charts={"The two bounds": lambda: build_chart(values, comparison)},
        details=render_panel("How tight are they?", _render_ratios(comparison)) + substitutions,
    )


def _render_ratios(comparison: Comparison) -> Html:
    gap = np.nan_to_num(comparison.hardest_gap)
    rows = [
        (name, format_compared(bound.excess, other.excess), format_per_frame(_format_ratio, bound.excess, gap))
        for name, bound, other in (
            (HOEFFDING.label, comparison.hoeffding, comparison.squared),
            (SQUARED_ERROR.label, comparison.squared, comparison.hoeffding),
            ("The same, with the best η", comparison.tuned, comparison.hoeffding),
        )
    ]
    return render_table("Tightness", ("Bound", "Excess", format_html("Times the [[hardest|worst-case luck]]")), rows)


def _format_ratio(excess: float, gap: float) -> str:
    if gap <= 0:
        return "—"
    return f"{excess / gap:.1f}" if excess < 1000 * gap else "over 1,000"


def _render_statement() -> Html:
    return format_html(
        r"<p>Both bounds get the same $L$, $\varepsilon$ and $R^*$. [[hardest|Worst-case luck]] is computed exactly, "
        "for independent losses that are 0 or $L$. It is one hard case, and not proved to be the very worst. Its curve "
        "joins {point_count} values of $n$; during a drag the last is extrapolated.</p>{statements}",
        point_count=len(GAP_GRID),
        statements=join_html(theorem.render_statement() for theorem in THEOREMS),
    )


def _export_code(values: Values) -> CodeExport:
    require_feasible(values)
    return export_bound_code([(HOEFFDING, values), (SQUARED_ERROR, values), (SQUARED_ERROR, values | TUNED)], "excess")


PAGE = Page(
    path="compare",
    title="Compare",
    question="Which bound is smaller?",
    defaults={
        SAMPLE_N: 500,
        M: 5,
        DELTA: 0.1,
        EPSILON: 0.0,
        ETA: 0.25,
        B: 0.5,
        R_STAR: 0.05,
        SHARP: False,
        SLOPES: True,
        PIN: {},
    },
    initial_values={"slopes": False},
    get_controls=lambda values: [
        SAMPLE_N,
        R_STAR,
        ETA,
        SLOPES,
        More([M, DELTA, EPSILON, B, SHARP, make_pin_button(values)]),
    ],
    build_view=build_view,
    get_drag_mode=lambda values, key: VectorizedDrag(build_view, is_infeasible, estimate_frame_cost),
    render_statement=_render_statement,
    export_code=_export_code,
    estimate_cost=estimate_cost,
)
