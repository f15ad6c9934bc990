"""The page with the truth hidden. Only `_observe_scores` sees the situation, and all else uses what it returns."""

import numpy as np

from oracle_core import Refusal
from oracle_core.validation import Array
from oracle_ui.framework.chart import Chart, Mark
from oracle_ui.framework.code_export import format_python_call, format_python_script
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.number_format import (
    format_count,
    format_exact,
    format_frequency,
    format_integer,
    format_result,
)
from oracle_ui.framework.page import CodeExport, KeyResult, ViewModel
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import select_per_frame

from .class_activity import render_guess_buttons
from .observed_scores import ObservedScores
from .parameters import N
from .situation import Situation


def build_view(values: Values) -> ViewModel:
    observed = _observe_scores(values)
    return ViewModel(
        lead=_render_lead(observed),
        charts={"One sample": lambda: _build_chart(observed, values)},
        headline=render_guess_buttons(values["guess"]),
        details=observed.render_table_panel({}) if observed.scores.ndim == 1 else None,
        key_result=KeyResult("?", format_html("the winner’s [[excess]] risk"), "winner"),
    )


def export_code(values: Values) -> CodeExport:
    observed = _observe_scores(values)
    arguments = {"n": values["n"], "M": 1 if values["band"] == "single" else observed.M, "delta": values["delta"]}
    latex = fill_latex(
        r"|R_n(g) - R(g)| \le \sqrt{\frac{\log(2 \cdot #M/#delta)}{2 \cdot #n}} \approx #half_width",
        half_width=format_result(observed.half_width),
        **{key: format_exact(value) for key, value in arguments.items()},
    )
    python = format_python_script(["deviation_bound"], [f"print({format_python_call('deviation_bound', arguments)})"])
    return CodeExport(
        latex, python, Html("The link opens with the truth hidden. Anyone who has it can show the truth.")
    )


def _observe_scores(values: Values) -> ObservedScores:
    situation = Situation.from_values(values)
    try:
        situation.check_limits()
    except Refusal:
        if np.any(values["n"] > N.stops[-1]):  # n is not hidden
            raise
        raise Refusal("The hidden settings are past this page’s limits. Press “Show the truth” to see why.") from None
    return ObservedScores(situation.draw_sample(values["seed"]).empirical, situation, values["band"])


def _find_lowest_scorer(observed: ObservedScores) -> Array:
    """This is the winner only if no other model is admissible, since the risks decide among those."""
    return np.nanargmin(observed.scores, axis=-1, keepdims=True)


def _render_lead(observed: ObservedScores) -> Html:
    fields = {
        "models": format_count(observed.M, "model"),
        "lowest": format_result(observed.lowest),
        "number": format_integer(_find_lowest_scorer(observed) + 1),
        "admissible": format_integer(observed.admissible_count),
        "qualify": "are within the tolerance of" if observed.epsilon > 0 else "tie for",
    }
    uncontested = format_html(
        'Of {models}, <b class="winner">model {number}</b> wins with the lowest [[score]], {lowest}. Is it truly the '
        "best, and as good as it looks? As in real life, you see only the scores.",
        **fields,
    )
    contested = format_html(
        'Of {models}, <b class="winner">{admissible}</b> {qualify} the lowest [[score]], {lowest}. The worst of them '
        "will count as the winner. As in real life, you see only the scores.",
        **fields,
    )
    return select_per_frame(observed.admissible_count > 1, contested, uncontested)


def _build_chart(observed: ObservedScores, values: Values) -> Chart:
    marks, labels = observed.build_marks()
    index = _find_lowest_scorer(observed)
    text = select_per_frame(
        observed.admissible_count > 1,
        f"any of the {format_integer(observed.admissible_count)} in red may win",
        f"winner: model {format_integer(index + 1)}",
    )
    (ring, dot), label = observed.highlight_model(index, "lowest score", text)
    ring.x = np.where(observed.admissible_count > 1, np.nan, ring.x)
    x, y = observed.gather_models(observed.is_admissible, observed.scores)
    marks += [Mark("dots", "winner", x, y, "may win", size=observed.dot_size), ring, dot]
    caption = format_html("Each dot is one model’s [[score]]. Lower is better.")
    if observed.shows_intervals:
        caption = observed.render_interval_legend() + format_html(
            ". At least {frequency}, {guarantee}.",
            frequency=format_frequency(values["delta"]),
            guarantee="every interval holds its model’s risk"
            if values["band"] == "union"
            else "the interval of one model named beforehand holds its risk",
        )
    x_axis, y_axis = observed.build_x_axis(), observed.build_y_axis("score Rₙ")
    return Chart("scores", "One sample", caption, x_axis, y_axis, marks, [label, *labels])
