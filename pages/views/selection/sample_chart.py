"""The first chart: every model's score, interval and risk in one sample."""

import numpy as np

from oracle_ui.framework.chart import Axis, Chart, Label, Mark
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import format_integer, format_result
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame

from .observed_scores import ObservedScores, take_per_frame
from .outcome import Outcome

_MAX_SPARSE_MODELS = 80  # with more, the dots leave no room for words
_CONSTANT_TICKS = [(1, "1: says 0"), (2, "2: says ½"), (3, "3: says 1")]


def build_sample_chart(outcome: Outcome, observed: ObservedScores) -> Chart:
    risks, r_star = outcome.sample.risks, outcome.situation.r_star
    is_missed = observed.shows_intervals & (np.abs(observed.scores - risks) > observed.half_width)
    missed_x, missed_low, missed_high = observed.gather_models(is_missed, observed.low, observed.high)
    is_worse, winner_risk = outcome.excess > 0, take_per_frame(risks, outcome.winner)
    is_oracle_unique = np.count_nonzero(risks == r_star, axis=-1, keepdims=True) == 1
    oracle_x = np.where(is_oracle_unique, observed.compute_x(outcome.sample.oracle), np.nan)
    has_worse_model = outcome.laws.largest > 0
    max_risk = np.where(has_worse_model, r_star + outcome.tightest_bound, np.nan)
    excess_x = observed.compute_x(outcome.winner - observed.M / 70)  # clear of the winner's own marks

    (band, intervals, dots), labels = observed.build_marks()
    text = f"winner: model {format_integer(outcome.winner + 1)}"
    highlights, winner_label = observed.highlight_model(outcome.winner, "winner", text)
    marks = [
        band,
        intervals,
        Mark(
            "segments",
            "border",
            observed.x,
            observed.scores,
            y0=risks,
            count=observed.M * (not observed.shows_intervals),
        ),
        Mark("hline", "ink", None, max_risk, "the bound on the winner’s risk"),
        Mark("segments", "penalty", missed_x, missed_high, "interval that misses", y0=missed_low, size=1.3),
        dots,
        Mark("rings", "oracle", observed.x, risks, "true risk", size=observed.dot_size, count=observed.M),
        Mark("hline", "oracle", None, r_star, "the oracle’s risk R*"),
        Mark(
            "segments",
            "winner",
            excess_x,
            np.where(is_worse, winner_risk, np.nan),
            "the winner’s excess",
            y0=r_star,
            size=2.4,
        ),
        Mark("diamond", "oracle", oracle_x, r_star, "oracle", size=1.6),
        *highlights,
    ]
    is_sparse = observed.M <= _MAX_SPARSE_MODELS
    excess_text = select_per_frame(is_worse & is_sparse, f"excess {format_result(outcome.excess)}")
    legend_index = np.nanargmax(observed.scores, axis=-1, keepdims=True)  # the highest marks have room for labels
    legend_x = np.where(is_sparse, observed.compute_x(legend_index), np.nan)
    labels[:0] = [
        winner_label,
        Label(excess_text, "winner", excess_x, (winner_risk + r_star) / 2, "left"),
        Label("oracle", "oracle", oracle_x, r_star, "below"),
        Label(f"bound: the lowest risk + {format_result(outcome.tightest_bound)}", "ink", None, max_risk, "above"),
        Label("score", "ink", legend_x, take_per_frame(observed.scores, legend_index)),
        Label("true risk", "oracle", legend_x, take_per_frame(risks, legend_index)),
        Label(select_per_frame(is_sparse, "lowest risk R*", "R*"), "oracle", None, r_star, "below"),
    ]
    caption = format_html(
        '<b class="nowrap">● [[score|Scores]]</b> stray from <b class="oracle nowrap">○ true [[risk|risks]]</b>{rate}.',
        rate=select_per_frame(
            has_worse_model, f", and a worse model wins {outcome.error_probability_text} of the time"
        ),
    )
    if observed.shows_intervals:
        miss_count = np.count_nonzero(is_missed, axis=-1, keepdims=True)
        caption += " " + observed.render_interval_legend() + "." + format_per_frame(_format_miss_count, miss_count)
    x_axis = observed.build_x_axis()
    if outcome.situation.name == "constants":
        x_axis.ticks = _CONSTANT_TICKS
    return Chart("sample", "One sample", caption, x_axis, _build_y_axis(outcome, observed), marks, labels)


def _format_miss_count(miss_count: int) -> str:
    if miss_count <= 1:
        return " One interval, drawn bold, misses its risk." if miss_count else ""
    return f" {format_integer(miss_count)} intervals, drawn bold, miss their risks."


def _build_y_axis(outcome: Outcome, observed: ObservedScores) -> Axis:
    title, situation = "error: score Rₙ and risk R", outcome.situation
    if np.ndim(situation.r_star) or np.ndim(situation.width):  # the risks would leave a fixed axis
        return Axis(title, -0.08, 1.03, follows_drag=True)
    axis = observed.build_y_axis(title)
    margin = 0.03 * (axis.high - axis.low)
    axis.low = min(axis.low, float(np.nanmin(outcome.sample.risks)) - margin)
    axis.high = max(axis.high, float(np.nanmax(outcome.sample.risks)) + margin)
    return axis
