"""The mixture's curve and weights, both excesses over repeated samples, and the two rates."""

import numpy as np

from oracle_core.aggregation import compute_selection_lower_bound
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Handle, Label, Mark, round_axis_limit
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import (
    format_compared,
    format_count,
    format_integer,
    format_percent,
    format_result,
)
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.views.sampling.parameters import N_SLIDER
from pages.views.sampling.picture import HighlightedCurve, build_picture_chart, highlight_true_curve

from .comparison import TRIAL_COUNT, MixtureComparison

_MAX_TICK_COUNT = 12
_RATE_SIZES = np.array([1, 3, 5, *(10 ** np.arange(1.0, 6)[:, None] * [1, 2, 4, 6]).ravel(), 1e6])


def build_curves_chart(comparison: MixtureComparison) -> Chart:
    predictions = np.array([dictionary.predictions for dictionary in comparison.dictionaries])
    mixture = (comparison.sample.weights @ predictions)[:, 0]
    winner = np.take_along_axis(predictions, comparison.sample.winner_indices[:, :, None], axis=1)[:, 0]
    curves = [
        highlight_true_curve(comparison.dictionaries[0]),
        HighlightedCurve("winner", "winner", "winner", winner, label_index=55, label_direction=-1),
        HighlightedCurve("mixture", "mixture", "mixture", mixture, label_index=176, label_direction=-1, size=1.7),
    ]
    caption = format_html(
        "Each grey curve is a [[model]], and the dots are the [[example|examples]]. Closer to the true curve is better."
    )
    return build_picture_chart(comparison.dictionaries, comparison.values, curves, caption)


def build_weights_chart(comparison: MixtureComparison) -> Chart:
    dictionary, weights = comparison.dictionaries[0], comparison.sample.weights[:, 0]
    model_count, winner = len(dictionary.risks), comparison.sample.winner_indices
    indices, half_width = np.arange(model_count), max(0.38, model_count / 200)
    winner_weight = np.take_along_axis(weights, winner, axis=1)
    # A drag omits the empty bars, which are most of them.
    heights = np.where(weights > 0, weights, np.nan) if comparison.values.get("is_dragged") else weights
    stride = 1 if model_count <= _MAX_TICK_COUNT else model_count // 4
    ticks = [(float(index), f"{dictionary.complexity[index]:.2g}") for index in indices[::stride]]
    marks = [
        Mark(
            "rects",
            "mixture",
            indices + half_width,
            heights,
            "weight",
            x0=indices - half_width,
            y0=0,
            items=dictionary.names,
        ),
        Mark("dots", "winner", winner, winner_weight),
    ]
    caption = format_html(
        "Selection gives all the weight to the winner. The mixture gives it {share}, and uses {count} in all.",
        share=format_percent(winner_weight),
        count=format_count((weights > 0).sum(axis=1, keepdims=True), "model"),
    )
    return Chart(
        "weights",
        "The mixture’s weights",
        caption,
        Axis(f"model, by {dictionary.measure}", -0.3 - half_width, model_count - 0.7 + half_width, ticks=ticks),
        Axis("weight λ", 0, 1.12),
        marks,
        [Label("winner", "winner", winner, winner_weight, "above")],
    )


def build_repeats_chart(comparison: MixtureComparison) -> Chart:
    repeats, ranks = comparison.repeats, np.arange(1, TRIAL_COUNT + 1)
    winner, mixture = np.sort(repeats.winner_excess), np.sort(repeats.mixture_excess)
    marks = [
        Mark("hline", "oracle", None, 0),
        Mark("dots", "winner", ranks, winner, "winner’s excess", size=0.55),
        Mark("dots", "mixture", ranks, mixture, "mixture’s excess", size=0.55),
    ]
    labels = [
        Label("winner", "winner", ranks[70], winner[:, 70, None], "above"),
        Label("mixture", "mixture", ranks[40], mixture[:, 40, None], "below"),
        Label("0: the oracle", "oracle", 1, 0, "above"),
    ]
    high = round_axis_limit(1.1 * max(repeats.winner_excess.max(), repeats.mixture_excess.max(), 1e-4))
    low = min(1.3 * float(repeats.mixture_excess.min()), -0.2 * high)
    x_axis, y_axis = Axis("samples, from best to worst", 0, TRIAL_COUNT + 2), Axis("excess R − R*", low, high)
    mixture_mean, winner_mean = mixture.mean(axis=1, keepdims=True), winner.mean(axis=1, keepdims=True)
    caption = format_html(
        "The mean [[excess]] is {mixture} for the mixture and {winner} for the winner, so over many samples "
        "averaging {verdict}.",
        mixture=format_signed_result(mixture_mean),
        winner=format_result(winner_mean),
        verdict=comparison.format_verdict(winner_mean - mixture_mean),
    )
    return Chart(
        "mixture-repeats", f"The excess in {TRIAL_COUNT} fresh samples", caption, x_axis, y_axis, marks, labels
    )


def build_rates_chart(comparison: MixtureComparison) -> Chart:
    n, delta, L = comparison.values["n"], comparison.values["delta"], comparison.L
    sizes, gap = _RATE_SIZES, comparison.sample.duality_gaps  # the curve is for ε = 0, and the point for this sample
    floors, bounds = compute_selection_lower_bound(sizes, delta, L), comparison.compute_bound(sizes)
    floor, bound = compute_selection_lower_bound(n, delta, L), comparison.compute_bound(n, gap)
    visible_floors = np.where(floors > 0, floors, np.nan)
    marks = [
        Mark("line", "winner", sizes, visible_floors, "floor for selection"),
        Mark("line", "mixture", sizes, bounds, "bound for the mixture"),
        Mark("dots", "winner", n, np.where(floor > 0, floor, np.nan)),
        Mark("point", "mixture", n, bound, "this n"),
    ]
    labels = [
        Label("selection’s floor", "winner", 1, visible_floors[:, 5, None], "below"),
        Label("mixture’s bound", "mixture", sizes[1], bounds[:, 1, None], "above"),
        Label("slope −½", "winner", None, visible_floors[:, -4, None], "above"),
        Label("slope −1", "mixture", sizes[-4], bounds[:, -3, None], "left"),
        Label(f"n = {format_integer(n)}", "ink", n, np.maximum(floor, bound), "above"),
    ]
    caption = format_html(
        r"The mixture’s [[bound]] is {bound}, with the solver’s [[duality_gap|gap]] $\varepsilon = #gap$. {comparison}",
        bound=format_compared(bound, floor),
        gap=format_result(gap.round(11)),
        comparison=select_per_frame(
            floor > 0,
            f"That is {select_per_frame(bound < floor, 'less', 'more')} than {format_compared(floor, bound)}, the "
            "floor for any rule that picks one model.",
            "There is no floor once a bound may fail half the time: between two models, a coin toss meets it.",
        ),
    )
    x_axis, y_axis = Axis("examples n", 1, 1e6, True), Axis("bound on the excess", 1e-4, 200, True)
    return Chart(
        "rates", "The best possible bounds", caption, x_axis, y_axis, marks, labels, handles=[Handle(N_SLIDER)]
    )


def format_signed_result(values: Array) -> str:
    """Format an excess that may be negative, with a true minus sign. Rounding error around 0 is shown as 0."""
    return format_per_frame(lambda value: ("−" if value < 0 else "") + format_result(abs(value)), values.round(12))
