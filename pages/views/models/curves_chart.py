"""The Curves tab: the examples, the models and the true curve."""

from typing import Any

import numpy as np

from oracle_core.validation import Array
from oracle_ui.framework.chart import Chart, Mark
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_count, format_result
from oracle_ui.framework.slider_frames import select_per_frame
from pages.views.sampling.picture import HighlightedCurve, build_picture_chart, compute_dot_size, highlight_true_curve

from .model_selection import ModelSelection


def build_curves_chart(selection: ModelSelection) -> Chart:
    values = selection.values

    def highlight_model(
        name: str, color: str, index: Array, is_shown: Array | bool, **options: Any
    ) -> HighlightedCurve:
        y = np.where(is_shown, selection.get_curve(index), np.nan)
        return HighlightedCurve(name, f"{name}: {selection.format_name(index)}", color, y, **options)

    curves = []
    if values["truth"]:
        curves += [
            highlight_true_curve(selection.dictionaries[0]),
            highlight_model("oracle", "oracle", selection.oracle, True, label_index=186, label_direction=-1, size=1.7),
        ]
    if values["training"]:
        name, index = "lowest training error", selection.training_winner
        curves.append(
            highlight_model(name, "training", index, True, label_index=180, label_direction=1, style="dotted")
        )
    name, index, is_shown = "lowest score", selection.lowest_scorer, selection.shows_lowest_scorer
    curves += [
        highlight_model(name, "optimization", index, is_shown, label_index=50, label_direction=1),
        highlight_model(
            "winner", "winner", selection.winner, selection.shows_winner, label_index=55, label_direction=-1
        ),
    ]
    chart = build_picture_chart(selection.dictionaries, values, curves, _render_caption(selection))
    if values["training"]:
        chart.marks.insert(2, _build_training_points(selection))
    return chart


def _build_training_points(selection: ModelSelection) -> Mark:
    """A smaller training sample is a prefix of a larger one, so the frames of a drag of m share one array."""
    count = selection.values["train"]
    largest = [dictionary for dictionary in selection.dictionaries if len(dictionary.training_x) == np.max(count)]
    y = np.array([dictionary.training_y for dictionary in largest])
    return Mark(
        "rings", "training", largest[0].training_x, y, "training point", count=count, size=compute_dot_size(count)
    )


def _render_caption(selection: ModelSelection) -> Html:
    values = selection.values
    caption = format_html(
        "Each solid curve is a [[model]], fitted beforehand to [[training|{points}]] ({rings}). ",
        points=format_count(values["train"], "training point"),
        rings=Html('<b class="training">rings</b>') if values["training"] else "not shown",
    )
    dots = format_html("The dots are the [[example|examples]] that pick the winner.")
    if not values["truth"]:
        return caption + dots
    lowest_scorer = format_html(
        'Picking the <b class="optimization">lowest score</b> would give an excess of {excess}.',
        excess=format_result(selection.get_risk(selection.lowest_scorer) - selection.r_star),
    )
    return caption + select_per_frame(selection.shows_lowest_scorer, lowest_scorer, dots)
