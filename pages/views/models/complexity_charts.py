"""The two charts along the models' complexity: this sample's scores, and the wins over many samples."""

import numpy as np

from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Label, Mark, round_axis_limit
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_integer, format_parameter, format_percent, format_result
from oracle_ui.framework.slider_frames import select_per_frame

from .model_selection import TRIAL_COUNT, ModelSelection

_DEGREE_AXIS = Axis("complexity: the degree", -0.6, 11.6, ticks=[(degree, str(degree)) for degree in range(12)])
_BANDWIDTH_AXIS = Axis(
    "complexity: 1 / bandwidth", 0.75, 200, True, [(tick, str(tick)) for tick in (1, 3, 10, 30, 100)]
)
_MAX_FULL_SIZE_DOTS = 30


def build_scores_chart(selection: ModelSelection) -> Chart:
    values, scores = selection.values, selection.scores
    x_axis, x = _get_complexity_axis(selection)
    lowest_score = selection.get_score(selection.lowest_scorer)
    max_admissible = np.where(values["epsilon"] > 0, lowest_score + values["epsilon"], np.nan)
    marks = [Mark("band", "optimization", None, max_admissible, "within ε of the lowest score", y0=lowest_score)]
    labels: list[Label] = []
    series = [("score", "ink", scores)]
    if values["training"]:
        series.insert(0, ("training error", "training", selection.training_errors))
    if values["truth"]:
        series.insert(0, ("risk", "oracle", selection.risks))
        truth_marks, labels = _build_risk_split(selection, x)
        marks += truth_marks
    dot_size = 0.85 if len(x) <= _MAX_FULL_SIZE_DOTS else 0.3
    for name, color, y in series:
        marks += [
            Mark("line", color, x, y, size=0.7),
            Mark("dots", color, x, y, name, items=selection.names, size=dot_size),
        ]
        end = -1 if name == "training error" else 0
        labels.append(Label(name, color, x[end], y[:, [end]], "above" if name == "risk" else "below"))
    for name, color, index, is_shown in (
        ("lowest score", "optimization", selection.lowest_scorer, selection.shows_lowest_scorer),
        ("winner", "winner", selection.winner, selection.shows_winner),
    ):
        ring_x, ring_y = np.where(is_shown, x[index], np.nan), np.where(is_shown, selection.get_score(index), np.nan)
        marks.append(Mark("large_ring", color, ring_x, ring_y, name, size=0.8))
        labels.insert(0, Label(name, color, ring_x, ring_y, "below"))
    labels.append(Label("within ε of the lowest", "optimization", x_axis.low, max_admissible, "above"))
    y_axis = Axis("average squared error", 0, round_axis_limit(1.05 * max(0.01, *(y.max() for _, _, y in series))))
    return Chart("scores", "Each model’s score", _render_scores_caption(selection), x_axis, y_axis, marks, labels)


def build_wins_chart(selection: ModelSelection) -> Chart:
    x_axis, x = _get_complexity_axis(selection)
    repeats = selection.run_repeats()
    oracle, winner, percentages = selection.oracle.item(), selection.winner.item(), 100 * repeats.wins
    left, right = _compute_bar_edges(x_axis, x)
    marks = [
        Mark("shaded_rects", "muted", right, percentages, x0=left, y0=0),
        Mark("rects", "oracle", right[oracle], percentages[oracle], x0=left[oracle], y0=0),
        Mark("small_dots", "muted", x, percentages, "wins", items=selection.names, size=0),
        Mark("large_ring", "winner", x[winner], percentages[winner], "this sample’s winner", size=0.8),
    ]
    oracle_label = f"the oracle wins {format_percent(repeats.wins[oracle])}"
    labels = [
        Label(oracle_label, "oracle", x[oracle], percentages[oracle], "above"),
        Label("this sample’s winner", "winner", x[winner], percentages[winner], "above"),
    ]
    caption = format_html(
        'In <b class="winner">{count}</b> of {total} new samples, the winner among these same models is worse than '
        'the <b class="oracle">oracle</b>. The average [[excess]] is {mean}.',
        count=format_integer(round(TRIAL_COUNT * repeats.law.exceeds(0))),
        total=format_integer(TRIAL_COUNT),
        mean=format_result(repeats.law.mean),
    )
    y_axis = Axis("samples won, in %", 0, round_axis_limit(1.15 * percentages.max()))
    title = f"How often each model wins, in {format_integer(TRIAL_COUNT)} repeats"
    return Chart("wins", title, caption, x_axis, y_axis, marks, labels)


def _get_complexity_axis(selection: ModelSelection) -> tuple[Axis, Array]:
    """Return the axis, which is the same for every M, and each model's x."""
    dictionary = selection.dictionaries[0]
    if dictionary.measure == "degree":
        return _DEGREE_AXIS, dictionary.complexity
    return _BANDWIDTH_AXIS, 1 / dictionary.complexity


def _build_risk_split(selection: ModelSelection, x: Array) -> tuple[list[Mark], list[Label]]:
    """Return the noise floor, the band from it up to R*, and the segment from R* up to the winner's risk."""
    floor, r_star, excess = selection.noise_floor, selection.r_star, selection.excess
    oracle_x, winner_x = x[selection.oracle], x[selection.winner]
    marks = [
        Mark("band", "ghost", None, floor, "noise floor σ²/3", y0=0),
        Mark("band", "oracle", None, r_star, "approximation", y0=floor),
        Mark("segments", "winner", winner_x, r_star + excess, "excess", y0=r_star, size=2.4),
        Mark("diamond", "oracle", oracle_x, r_star, "oracle", size=1.5),
    ]
    min_visible_height = 0.03 * selection.risks.max(axis=1, keepdims=True)
    labels = [
        Label("oracle", "oracle", oracle_x, r_star, "above"),
        Label(select_per_frame(excess > min_visible_height, "excess"), "winner", winner_x, r_star + excess / 2),
        Label(select_per_frame(floor > 0, "noise floor σ²/3"), "muted", x[0], floor / 2, "on"),
        Label(
            select_per_frame(selection.approximation > min_visible_height, "approximation"),
            "oracle",
            x[0],
            floor + np.minimum(selection.approximation / 2, 1.5 * min_visible_height),  # clear of the oracle
            "on",
        ),
    ]
    return marks, labels


def _render_scores_caption(selection: ModelSelection) -> Html:
    values = selection.values
    if values["training"]:
        index = selection.training_winner
        excess = format_result(selection.get_risk(index) - selection.r_star)
        return format_html(
            '<b class="training">Training error</b> flatters a model, which has seen those answers. It would pick '
            "{name}{consequence}. No bound covers that choice.",
            name=selection.format_name(index),
            consequence=f", with an excess of {excess}" if values["truth"] else "",
        )
    if values["truth"]:
        default = format_html(
            'The winner’s [[risk]], <b>{risk}</b>, is <b class="muted nowrap">{noise} [[noise]]</b> + <b class="oracle '
            'nowrap">{approximation} approximation</b> + <b class="winner nowrap">{excess} excess</b>.',
            risk=format_result(selection.get_risk(selection.winner)),
            noise=format_result(selection.noise_floor),
            approximation=format_result(selection.approximation),
            excess=format_result(selection.excess),
        ) + select_per_frame(
            selection.approximation > np.maximum(selection.noise_floor, selection.excess),
            " Approximation is the largest part: that calls for better models, not more examples.",
            format_html(
                " Even the oracle pays the first two: $R^* = #r_star$.", r_star=format_result(selection.r_star)
            ),
        )
        consequence = "The bounds must cover any of them, so the winner here is the worst."
    else:
        default = format_html(
            "A [[score]] is a model’s error on these examples. In real life this is all you see. Which model would do "
            "best on new ones?"
        )
        consequence = "Any of them may be picked."
    tolerance = format_html(
        r"The green band reaches $\class{optimization}{\varepsilon = #epsilon}$ above the lowest [[score]], and holds "
        "{count} models. {consequence}",
        epsilon=format_parameter(values["epsilon"]),
        count=format_integer(selection.admissible_count),
        consequence=consequence,
    )
    return select_per_frame(selection.is_contested & (values["epsilon"] > 0), tolerance, default)


def _compute_bar_edges(x_axis: Axis, x: Array) -> tuple[Array, Array]:
    if not x_axis.log:
        return x - 0.4, x + 0.4
    spacing_ratio = x[1] / x[0] if len(x) > 1 else np.inf
    half_width_ratio = min(spacing_ratio**0.4, 1.25)
    return x / half_width_ratio, x * half_width_ratio
