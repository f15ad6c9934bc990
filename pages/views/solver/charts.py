"""The landscape of scores, the search's progress, and the bound that its claimed gap gives."""

import numpy as np

from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Label, Mark, round_axis_limit
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_compared, format_result
from oracle_ui.framework.slider_frames import select_per_frame

from .search import MODEL_COUNT, SearchState

MIN_AXIS_EVALUATIONS = 30
_CERTIFIED_AXIS_LIMIT = 0.08  # the band closes near the lowest score, which is about 0.015
_MIN_VISIBLE_GAP = 0.03  # a shorter segment has no room for a label


def build_landscape_chart(state: SearchState) -> Chart:
    indices = np.arange(MODEL_COUNT)
    marks = [
        Mark("line", "border", indices, state.scores, "every model’s score", size=0.8),
        Mark("hline", "oracle", None, state.lowest_score),
        Mark("segments", "winner", state.best_index, state.best_score, y0=state.lowest_score, size=1.5),
        Mark("dots", "ink", state.index_history, state.score_history, "evaluated", size=0.7),
        Mark("large_ring", "winner", state.best_index, state.best_score, "best so far", size=0.8),
    ]
    gap_label = select_per_frame(state.true_gap > _MIN_VISIBLE_GAP, f"true gap {format_result(state.true_gap)}")
    labels = [
        Label(gap_label, "winner", state.best_index, state.lowest_score + state.true_gap / 2),
        Label("true lowest score", "oracle", None, state.lowest_score, "above"),
        Label("start", "ink", state.index_history[:, :1], state.score_history[:, :1], "above"),
    ]
    if state.is_certified:
        marks.insert(0, Mark("band", "optimization", indices, state.score_floors, "proven floor", y0=0))
        labels[:0] = [
            Label("proven floor", "optimization", indices[0], -0.03),
            Label("best found", "winner", state.best_index, state.best_score),
        ]
        caption = format_html("Each [[evaluation]] (dot) proves a floor under similar models. ") + _render_advice(state)
    else:
        claimed_floor, end = (
            state.best_score - state.claimed_gap,
            select_per_frame(state.has_claim, "stop", "best found"),
        )
        marks.insert(0, Mark("hline", "optimization", None, claimed_floor))
        labels += [
            Label("claimed lowest score", "optimization", 0, claimed_floor, "above"),
            Label(end, "winner", state.best_index, state.best_score, "above"),
        ]
        caption = format_html(
            "The search walks downhill, and sees the grey curve only at its [[evaluation|evaluations]] (dots)."
            "{outcome}",
            outcome=select_per_frame(
                state.has_claim,
                select_per_frame(state.true_gap > 0, " It never saw the lowest score.", " This start was lucky."),
            ),
        )
    x_axis = Axis("model j (neighbours are similar)", -2, MODEL_COUNT + 1)
    return Chart("landscape", "The score of every model", caption, x_axis, _make_score_axis(state), marks, labels)


def build_progress_chart(state: SearchState) -> Chart:
    evaluations, count = _list_evaluations(state), state.evaluation_count
    floor_history = state.best_score_history - state.claimed_gap_history
    floor, y_axis = state.get_latest(floor_history), _make_score_axis(state)
    marks = [
        Mark("hline", "oracle", None, state.lowest_score),
        Mark("line", "winner", evaluations, state.best_score_history, "best score found"),
        Mark("dots", "winner", count, state.best_score),
    ]
    labels = [
        Label("best found", "winner", count, state.best_score, "above"),
        Label("lowest score", "oracle", None, state.lowest_score, "above"),
    ]
    if state.is_certified:
        marks.insert(0, Mark("band", "optimization", evaluations, state.best_score_history, y0=floor_history))
        marks.append(Mark("line", "optimization", evaluations, floor_history, "proven floor"))
        labels.append(Label("proven floor", "optimization", count, floor, "below"))
        is_small = state.claimed_gap_history <= state.penalty
        first_small = np.where(is_small.any(axis=1), is_small.argmax(axis=1) + 1, np.nan)[:, None]
        y_axis = Axis(y_axis.title, -0.008, _CERTIFIED_AXIS_LIMIT)
        marks.append(Mark("vline", "penalty", first_small, None))
        labels.append(Label("gap below the penalty", "penalty", first_small, 0.9 * y_axis.high))
        caption = format_html(
            "The lowest score must lie in the green band, whose height is the [[certified_gap|certified gap]]. "
        ) + _render_advice(state)
    else:
        marks.append(Mark("rings", "optimization", count, floor, "claimed floor", size=1.4))
        labels.append(Label("claimed floor", "optimization", count, floor, "below"))
        caption = format_html(
            "A curve flattens at any [[local_minimum|local minimum]]. That does not prove that no lower score exists."
        )
    x_axis = _make_evaluation_axis(state)
    return Chart(f"progress-{state.is_certified}", "The search’s progress", caption, x_axis, y_axis, marks, labels)


def build_bound_chart(state: SearchState) -> Chart:
    evaluations, count, x_axis = _list_evaluations(state), state.evaluation_count, _make_evaluation_axis(state)
    bound_history = state.claimed_gap_history + state.penalty
    marks = [
        Mark("band", "penalty", None, state.penalty, "selection penalty", y0=0),
        Mark("line", "winner", evaluations, state.excess_history, "true excess"),
        Mark("dots", "winner", count, state.excess),
        Mark("dots", "optimization", count, state.bound, "bound on the excess"),
    ]
    labels = [
        Label("bound", "optimization", count, state.bound, "above"),
        Label("true excess", "winner", count, state.excess),
        Label("penalty for luck", "penalty", x_axis.high, 0.6 * state.penalty, "left"),
    ]
    if state.is_certified:
        marks.insert(0, Mark("band", "optimization", evaluations, bound_history, y0=state.penalty))
        marks.append(Mark("line", "optimization", evaluations, bound_history, "bound"))
    bound = np.nan_to_num(state.bound)
    comparison = format_html(
        'The claimed gap plus a [[penalty]] of <b class="penalty">{penalty}</b> gives a [[bound]] of '
        '<b class="optimization">{bound}</b>. The true [[excess]] is <b class="winner">{excess}</b>, so {verdict}.',
        penalty=format_result(state.penalty),
        bound=format_compared(bound, state.excess),
        excess=format_compared(state.excess, bound),
        verdict=select_per_frame(
            state.excess > bound, "the bound is false", "it holds" if state.is_certified else "it happens to hold"
        ),
    )
    caption = select_per_frame(
        state.has_claim, comparison, "There is no bound until the search stops and claims a gap."
    )
    y_axis = Axis(
        "excess R − R*", -0.02, round_axis_limit(np.max(state.penalty) + (0.19 if state.is_certified else 0.39))
    )
    return Chart("solver-bound", "The bound at the claimed gap", caption, x_axis, y_axis, marks, labels)


def _render_advice(state: SearchState) -> Html:
    return format_html(
        "Luck’s [[penalty]], {penalty}, is {verdict}.",
        penalty=format_result(state.penalty),
        verdict=select_per_frame(
            state.claimed_gap > state.penalty,
            "less than the proved gap, so searching still pays",
            "more than the proved gap, so more search gains little",
        ),
    )


def _list_evaluations(state: SearchState) -> Array:
    return np.arange(1, state.score_history.shape[1] + 1)


def _make_evaluation_axis(state: SearchState) -> Axis:
    return Axis("evaluations", 0, max(MIN_AXIS_EVALUATIONS, int(state.run_length.max()) + 2))


def _make_score_axis(state: SearchState) -> Axis:
    return Axis("score Rₙ (lower is better)", -0.06, round_axis_limit(1.1 * state.scores.max()))
