"""Trade-off: the squared-error bound as the sum of three terms, which η trades against each other."""

from oracle_core import Bound, best_eta
from oracle_core.validation import Numbers
from oracle_ui.framework.chart import Chart, Label, Mark
from oracle_ui.framework.components import render_button, render_panel
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import (
    format_compared,
    format_count,
    format_frequency,
    format_parameter,
    format_result,
)
from oracle_ui.framework.page import KeyResult, More, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.parameters.shared import DELTA, EPSILON, ETA, PIN, R_STAR, SHARP, B, M, N
from pages.theorems.squared_error import THEOREM
from pages.theorems.theorem import (
    SUM_STYLE_SHEET,
    export_bound_code,
    get_loss_bound,
    is_infeasible,
    render_vacuous_warning,
    require_feasible,
)

from ..common.axes import make_axis_menu
from ..common.pin import make_pin_button
from ..common.stacked_chart import build_stacked_chart, render_axis_caption
from ..common.target import TARGET, TargetSolution
from .frontier import build_frontier_chart
from .largest_term import build_largest_term_chart

AXIS_PARAMETERS = {parameter.key: parameter for parameter in (N, M, DELTA, EPSILON, B)}
AGAINST = make_axis_menu("against", list(AXIS_PARAMETERS.values()))
_FALLBACK_TARGET = 0.12  # solved for when a link sets no target. Released links rely on this value.


def build_view(values: Values) -> ViewModel:
    require_feasible(values)
    bound = THEOREM.compute_bound(values)
    target = TargetSolution(THEOREM, values, bound, _FALLBACK_TARGET)
    tuned_eta = best_eta(**THEOREM.get_arguments(values, omit="eta"))
    return ViewModel(
        key_result=KeyResult(format_result(bound.total), "bound on the winner’s risk"),
        lead=_render_lead(values, bound),
        headline=THEOREM.render_sum(values, bound),
        charts={
            "Against η": lambda: _build_eta_chart(values, bound, target, tuned_eta),
            f"Against {AXIS_PARAMETERS[values['against']].symbol}": lambda: _build_axis_chart(values, bound, target),
            "Frontier": lambda: build_frontier_chart(values, bound, tuned_eta),
            "Largest part": lambda: build_largest_term_chart(values, bound),
        },
        details=render_panel("The bound with your numbers in it", _render_substitution(values, bound))
        + target.render_solutions(),
    )


def _render_lead(values: Values, bound: Bound) -> Html:
    return format_html(
        "Try {models} on {examples}, and keep the [[winner]]. If the [[oracle]], the truly best one, has a "
        "[[risk]] of {r_star}, then at least {frequency} the winner’s risk is at most <b>{total}</b>.{warning} "
        r"You [[eta|tune the bound]], not the models, with $\eta$.",
        models=format_count(values["M"], "model"),
        examples=format_count(values["n"], "example"),
        r_star=format_parameter(values["r_star"]),
        frequency=format_frequency(values["delta"]),
        total=format_result(bound.total),
        warning=render_vacuous_warning(values, bound),
    )


def _render_substitution(values: Values, bound: Bound) -> Html:
    return THEOREM.render_substitution(values) + format_html(
        "<p>The [[factor|oracle factor]] is {factor}, and the [[range|largest loss]] is $L = 4B^2 = #L$. The "
        "tolerance term is an [[extension]] of the theorem.</p>",
        factor=format_result(bound.oracle_factor),
        L=format_parameter(get_loss_bound(values)),
    )


def _build_eta_chart(values: Values, bound: Bound, target: TargetSolution, tuned_eta: Numbers) -> Chart:
    min_total = THEOREM.compute_bound(values | {"eta": tuned_eta}).total
    # With R* = ε = 0 the bound is the penalty alone. Its minimizer depends on no other parameter.
    min_penalty_eta = best_eta(n=1, M=1, delta=0.5, L=1, r_star=0, sharp=values["sharp"])
    optimum = select_per_frame(
        bound.total - min_total < 1e-9 * min_total,
        format_html(r"No $\eta$ does better than this one, $\eta^* = #eta$.", eta=format_result(tuned_eta)),
        format_html(
            r"The best, $\eta^* = #eta$, gives <b>{total}</b>.",
            eta=format_compared(tuned_eta, values["eta"]),
            total=format_compared(min_total, bound.total),
        ),
    )
    effect = select_per_frame(
        values["eta"] < min_penalty_eta,
        Html(
            'Raising it shrinks the <b class="penalty">penalty</b> but inflates the <b class="oracle">oracle term</b>'
        ),
        f"Above {format_result(min_penalty_eta)}, raising it shrinks no term",
    )
    caption = format_html(r"The theorem holds for every $\eta$. {effect}. {optimum}", effect=effect, optimum=optimum)
    chart = build_stacked_chart(THEOREM, values, bound, target, ETA, caption)
    chart.x.title = "η, which you are free to choose"
    chart.marks.append(Mark("diamond", "ink", tuned_eta, min_total, "the best η"))
    chart.labels.insert(1, Label("best η", "ink", tuned_eta, min_total, "below"))
    chart.actions = render_button("Use the best η", eta=format_per_frame("{:.6g}".format, tuned_eta))
    return chart


def _build_axis_chart(values: Values, bound: Bound, target: TargetSolution) -> Chart:
    parameter = AXIS_PARAMETERS[values["against"]]
    caption = render_axis_caption(THEOREM, values, bound, parameter)
    chart = build_stacked_chart(THEOREM, values, bound, target, parameter, caption)
    chart.menu = AGAINST
    return chart


def _render_statement() -> Html:
    return THEOREM.render_statement() + format_html(
        r"<p>You may choose the $\eta$ that makes the bound smallest. But it depends on $R^*$, which in practice is "
        "unknown.</p>"
    )


PAGE = Page(
    path="",
    title="Trade-off",
    question="How bad can the winning model be?",
    defaults={
        N: 500,
        M: 5,
        DELTA: 0.1,
        EPSILON: 0.01,
        ETA: 0.25,
        B: 0.5,
        R_STAR: 0.05,
        SHARP: False,
        TARGET: None,
        AGAINST: "n",
        PIN: {},
    },
    get_controls=lambda values: [ETA, N, M, DELTA, EPSILON, B, R_STAR, More([TARGET, SHARP, make_pin_button(values)])],
    build_view=build_view,
    get_drag_mode=lambda values, key: VectorizedDrag(build_view, is_infeasible),
    render_statement=_render_statement,
    export_code=lambda values: export_bound_code([(THEOREM, values)], "total"),
    assets=(SUM_STYLE_SHEET,),
)
