"""Tolerance: the term ε of Hoeffding's bound, which does not shrink with n."""

from dataclasses import replace

import numpy as np

from oracle_core import EXAMPLES, Bound, hoeffding_bound, required_n
from oracle_core.validation import POSITIVE, UNIT_INTERVAL
from oracle_ui.framework.chart import Chart, Label, Mark
from oracle_ui.framework.components import render_panel
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_count, format_parameter, format_result
from oracle_ui.framework.page import Control, KeyResult, More, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Choice, NumberList, Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import DELTA, EPSILON, PIN, R_STAR, M, N
from pages.theorems.hoeffding import THEOREM
from pages.theorems.theorem import (
    SUM_STYLE_SHEET,
    export_bound_code,
    is_infeasible,
    render_vacuous_warning,
    require_feasible,
)

from ..common.axes import make_axis_menu
from ..common.pin import make_pin_button
from ..common.stacked_chart import build_stacked_chart, render_axis_caption
from ..common.target import TARGET, TargetSolution
from .search import MAX_SCORE_COUNT, WORST, Search

AXIS_PARAMETERS = {parameter.key: parameter for parameter in (N, M, DELTA, EPSILON)}
VERSUS = make_axis_menu("versus", list(AXIS_PARAMETERS.values()))
SCORES = NumberList("risks", "Scores", "in one search", UNIT_INTERVAL, MAX_SCORE_COUNT, glossary_key="score")
PICK = Choice(
    "pick",
    "",
    "It stops at",
    {WORST: "the worst that qualifies"} | {str(number): f"model {number}" for number in range(1, MAX_SCORE_COUNT + 1)},
)
_FALLBACK_TARGET = 0.3  # solved for when a link sets no target. Released links rely on this value.


def build_view(values: Values) -> ViewModel:
    require_feasible(values)
    bound = THEOREM.compute_bound(values)
    target = TargetSolution(THEOREM, values, bound, _FALLBACK_TARGET)
    search = Search(values)
    return ViewModel(
        key_result=KeyResult(
            format_result(bound.optimization), "added to the bound, however much data", "optimization"
        ),
        lead=_render_lead(values, bound),
        headline=THEOREM.render_sum(values, bound),
        charts={
            "What ε costs": lambda: _build_cost_chart(values, bound, target),
            "What ε allows": search.build_chart,
        },
        details=render_panel("The bound with your numbers in it", THEOREM.render_substitution(values))
        + target.render_solutions()
        + search.render_listed_scores(),
    )


def _render_lead(values: Values, bound: Bound) -> Html:
    term = format_result(bound.optimization)
    approximate = format_html(
        "A search may stop at any model whose [[score]] is within {epsilon} of the lowest. That adds "
        '<b class="optimization">{term}</b> to the [[bound]] on its [[risk]], however many examples you collect.',
        epsilon=format_parameter(values["epsilon"]),
        term=term,
    )
    exact = format_html(
        "This search is exact: it returns a model with the lowest [[score]], and so adds "
        '<b class="optimization">{term}</b> to the [[bound]]. Raise the [[tolerance]] to let it stop early.',
        term=term,
    )
    return select_per_frame(values["epsilon"] > 0, approximate, exact) + render_vacuous_warning(values, bound)


def _build_cost_chart(values: Values, bound: Bound, target: TargetSolution) -> Chart:
    parameter = AXIS_PARAMETERS[values["versus"]]
    if parameter is N:
        chart = _build_n_chart(values, bound, target)
    else:
        caption = render_axis_caption(THEOREM, values, bound, parameter)
        chart = build_stacked_chart(THEOREM, values, bound, target, parameter, caption)
    chart.title = f"What the tolerance costs, against {parameter.symbol}"
    chart.menu = VERSUS
    return chart


def _build_n_chart(values: Values, bound: Bound, target: TargetSolution) -> Chart:
    epsilon = values["epsilon"]
    # The smallest n at which the penalty, which is all of an exact search's excess, is at most ε; or 0.
    crossover_n = required_n(
        hoeffding_bound, np.maximum(epsilon, POSITIVE.low), otherwise=0, M=values["M"], delta=values["delta"]
    )
    crossover = format_html(
        'The <b class="optimization">tolerance</b> stays, and is the larger of the two once you have {examples}.',
        examples=select_per_frame(crossover_n > 0, format_count(crossover_n, "example"), "over 10¹² examples"),
    )
    opening = Html('More examples shrink the <b class="penalty">penalty</b> towards 0. ')
    caption = opening + select_per_frame(epsilon > 0, crossover, "With an exact search, it is all of the excess.")
    chart = build_stacked_chart(THEOREM, values, bound, target, N, caption)
    x = np.where((crossover_n > 0) & (crossover_n <= chart.x.high), crossover_n, np.nan)
    chart.marks.append(Mark("vline", "optimization", x, None, "ε takes over"))
    chart.labels.append(Label("tolerance > penalty", "optimization", x, None, "right"))
    return chart


def _get_controls(values: Values) -> list[Control | More]:
    """The search's own controls are visible only beside its chart."""
    pick_keys = [*list(PICK.options)[: len(values["risks"]) + 1], values["pick"]]
    search_controls: list[Control] = [SCORES, replace(PICK, options={key: PICK.options[key] for key in pick_keys})]
    optional: list[Control] = [R_STAR, TARGET, make_pin_button(values)]
    if values.get("chart", "1") == "1":
        return [EPSILON, N, M, DELTA, More([*optional, *search_controls])]
    return [EPSILON, *search_controls, M, N, More([DELTA, *optional])]


def _render_statement() -> Html:
    return THEOREM.render_statement() + format_html(
        r"<p>On this page $L = 1$. The scores show what $\varepsilon$ means; the bound does not depend on them.</p>"
    )


PAGE = Page(
    path="tolerance",
    title="Tolerance",
    question="What does stopping early cost?",
    defaults={
        N: 200,
        M: 8,
        DELTA: 0.05,
        EPSILON: 0.01,
        R_STAR: 0.1,
        TARGET: None,
        SCORES: EXAMPLES["gap"].settings["risks"],
        PICK: "1",
        VERSUS: "n",
        PIN: {},
    },
    initial_values={
        "n": 1000,
        "epsilon": 0.05,
        "risks": (0.21, 0.14, 0.18, 0.1, 0.25, 0.12, 0.19, 0.23),
        "pick": WORST,
    },
    get_controls=_get_controls,
    build_view=build_view,
    get_drag_mode=lambda values, key: VectorizedDrag(
        build_view, is_infeasible, lambda values: 0.1 + len(values["risks"]) / 400
    ),
    render_statement=_render_statement,
    export_code=lambda values: export_bound_code([(THEOREM, values)], "total"),
    assets=(SUM_STYLE_SHEET,),
)
