"""Averaging: the excess of a mixture of the models, beside the winner's."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from oracle_core.validation import UNIT_INTERVAL, Numbers
from oracle_ui.framework.code_export import format_python_call, format_python_script
from oracle_ui.framework.components import render_button, render_panel
from oracle_ui.framework.html import Html, format_html, join_html
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.page import (
    CodeExport,
    Control,
    DeferredDrag,
    DragMode,
    KeyResult,
    More,
    Page,
    PerFrameDrag,
    VectorizedDrag,
    ViewModel,
)
from oracle_ui.framework.parameters import Number, Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.parameters.shared import DELTA, SEED, N, make_log_stops
from pages.views.sampling import parameters as sampling
from pages.views.sampling.fitting import estimate_fit_cost, get_fit_arguments

from . import charts
from .charts import format_signed_result
from .comparison import TRIAL_COUNT, MixtureComparison, estimate_trial_cost
from .statement import BOUND_LATEX, render_statement

_DEFAULT_GAP = 1e-12  # small enough that platforms whose solver paths differ by rounding agree on the mixture
SOLVER_GAP = Number(
    "solver_gap",
    "ε",
    "duality gap to reach",
    UNIT_INTERVAL,
    (_DEFAULT_GAP, 1e-9, *make_log_stops(1e-6, 0.1, False, (1, 2, 5))),
    True,
    glossary_key="duality_gap",
    color="optimization",
)
_REPEATS_TAB = "3"
# Each frame of the Repeats tab fits TRIAL_COUNT mixtures, so its slider has a fifth of the stops.
_REPEATS_N_SLIDER = replace(N, stops=make_log_stops(1, sampling.MAX_SAMPLE_SIZE, True, (1, 2, 3, 4, 6)))


def get_controls(values: Values) -> list[Control | More]:
    return [
        _REPEATS_N_SLIDER if values.get("chart") == _REPEATS_TAB else sampling.N_SLIDER,
        sampling.M_SLIDERS[values["family"]],
        sampling.FAMILY,
        sampling.NEW_SAMPLE,
        More(
            [sampling.SHAPE, sampling.NOISE, sampling.TRAIN, SOLVER_GAP, DELTA, SEED, sampling.FIT_SEED, sampling.REFIT]
        ),
    ]


def build_view(values: Values) -> ViewModel:
    comparison = MixtureComparison(sampling.clamp_to_limits(values))
    excess = format_signed_result(comparison.sample.mixture_excess)
    return ViewModel(
        key_result=KeyResult(excess, format_html("the mixture’s [[excess]] risk"), "mixture"),
        lead=_render_lead(comparison, excess),
        headline=sampling.render_limit_notice(values) + _render_excess_bars(comparison),
        charts={
            "Curves": partial(charts.build_curves_chart, comparison),
            "Weights": partial(charts.build_weights_chart, comparison),
            "Repeats": partial(charts.build_repeats_chart, comparison),
            "Rates": partial(charts.build_rates_chart, comparison),
        },
        details=render_panel(
            "When averaging gains nothing",
            format_html(
                "<p>A mixture gains when good models err in different directions, so that their errors partly cancel. "
                "If the best models are near-duplicates, or one is far ahead, it is much the same as the winner. And "
                "if you must ship one model from the list, a mixture is not allowed.</p><p>{button}</p>",
                button=render_button("Try 200 near-duplicates", family="kernels", M="200", chart=_REPEATS_TAB),
            ),
        ),
    )


def _render_lead(comparison: MixtureComparison, excess: str) -> Html:
    mixture, winner = comparison.sample.mixture_excess.round(12), comparison.sample.winner_excess.round(12)
    return format_html(
        'Here averaging {verdict}. The <b class="mixture">[[mixture]]</b>, a weighted average of the models, has an '
        'excess of <b class="mixture">{excess}</b>: its risk minus that of the truly best model (the [[oracle]]).'
        "{remark}",
        verdict=comparison.format_verdict(winner - mixture),
        excess=excess,
        remark=select_per_frame(mixture < 0, " Below 0, it beats even the oracle."),
    )


def _render_excess_bars(comparison: MixtureComparison) -> Html:
    """Return a bar for each excess. The larger takes 70% of its row, and a negative one has no bar."""
    excesses = {"winner": comparison.sample.winner_excess, "mixture": comparison.sample.mixture_excess}
    scale = np.maximum(np.maximum(*excesses.values()), 1e-9)
    rows = (
        format_html(
            '<span class="{name}">{name}’s excess</span> <span class="{name}"><i style="width:{percentage}%"></i>'
            "<b>{excess}</b></span>",
            name=name,
            percentage=format_per_frame("{:.1f}".format, np.maximum(70 * excess / scale, 0)),
            excess=format_signed_result(excess),
        )
        for name, excess in excesses.items()
    )
    return format_html('<div class="excess-bars">{rows}</div>', rows=join_html(rows))


def _estimate_simulation_cost(values: Values) -> Numbers:
    """Return the milliseconds of CPU for the mixtures of one frame."""
    trials = 1 + TRIAL_COUNT * (values["chart"] == _REPEATS_TAB)
    return trials * estimate_trial_cost(values)


def estimate_cost(values: Values) -> float:
    values = sampling.clamp_to_limits(values)
    draw_cost = 3e-5 * values["n"] * TRIAL_COUNT * (values["chart"] == _REPEATS_TAB)
    return 5 + estimate_fit_cost(values) + _estimate_simulation_cost(values) + draw_cost


def get_drag_mode(values: Values, key: str) -> DragMode:
    def build_frames(frame_values: Values) -> ViewModel:
        return build_view(frame_values | {"is_dragged": True})

    def estimate_frame_cost(frame_values: Values) -> Numbers:
        if key in ("noise", "train"):  # every frame has its own dictionary and points
            return estimate_cost(frame_values) - 4
        return 0.15 + _estimate_simulation_cost(sampling.clamp_to_limits(frame_values))

    if key == "M":
        return DeferredDrag() if estimate_cost(values | {"M": np.inf}) > 60 else PerFrameDrag(build_frames)
    return VectorizedDrag(build_frames, estimate_frame_cost=estimate_frame_cost)


def export_code(values: Values) -> CodeExport:
    values = sampling.clamp_to_limits(values)
    comparison, n, delta = MixtureComparison(values), values["n"], values["delta"]
    lines = [
        f"models = {format_python_call('fit_dictionary', get_fit_arguments(values))}",
        f"x, y = models.points(n={n}, seed={values['seed']})",
        f"mixture = fit_aggregate(models.predict(x), y, epsilon={values['solver_gap']})",
        "curve = mixture.predict(models.predictions.T)",
        'print("excess:", ((curve - models.truth) ** 2).mean() + models.noise**2 / 3 - models.r_star)',
        f"bound = compute_aggregation_bound({n}, {values['M']}, {delta}, models.L, epsilon=mixture.duality_gap)",
        'print("bound on the excess:", bound.excess)',
        f'print("floor for selection:", compute_selection_lower_bound({n}, {delta}, models.L))',
    ]
    imports = ["compute_aggregation_bound", "compute_selection_lower_bound", "fit_aggregate", "fit_dictionary"]
    bound = format_result(comparison.compute_bound(n, comparison.sample.duality_gaps))
    return CodeExport(fill_latex(BOUND_LATEX + " = R^* + #bound", bound=bound), format_python_script(imports, lines))


PAGE = Page(
    path="averaging",
    title="Averaging",
    question="Why not average the models?",
    defaults=sampling.DICTIONARY_DEFAULTS | {N: 400, DELTA: 0.05, SOLVER_GAP: _DEFAULT_GAP},
    initial_values={"n": 30, "seed": 331},  # few examples, so that the mixture and the winner visibly differ
    get_controls=get_controls,
    build_view=build_view,
    get_drag_mode=get_drag_mode,
    render_statement=render_statement,
    export_code=export_code,
    estimate_cost=estimate_cost,
    assets=(Path(__file__).with_name("averaging.css"),),
)
