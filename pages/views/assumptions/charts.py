"""The samples piled up against the bound, and the probability of failure along the slider."""

import math

import numpy as np

from oracle_core.assumptions import ScenarioResult, simulate_scenario
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Handle, Label, Mark
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import (
    format_count,
    format_integer,
    format_parameter,
    format_percent,
    format_result,
)
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from oracle_ui.server.cache import memoize

from .scenarios import SCENARIO_TEXTS

CURVE_TRIALS = 400  # for the scenario that has no exact probability
_MIN_AXIS_SAMPLES = 100
_DOT_SIZE = 0.8
_PERCENT_TICKS = [(fraction, format_percent(fraction)) for fraction in (0, 0.25, 0.5, 0.75, 1)]


def build_pile_chart(values: Values, result: ScenarioResult) -> Chart:
    """Draw a dot for each sample at the height of its excess, which is 0 or the rivals' gap. x counts the dots."""
    sample_count, gap, bound = values["samples"], result.rival_gap, result.claimed_bound
    capacity = _MIN_AXIS_SAMPLES * math.ceil(sample_count / _MIN_AXIS_SAMPLES)
    rival_count, is_broken = result.rival_wins.sum(axis=-1, keepdims=True), gap > bound
    oracle_count, ranks = sample_count - rival_count, np.arange(1, sample_count + 1)
    rival_color = select_per_frame(is_broken, "warning", "muted")
    allowed_count = result.delta * sample_count
    allowed_x = np.where(is_broken, math.floor(allowed_count) + 0.5, np.nan)  # between two dots
    top = min(1.45 * float(np.max(np.maximum(gap, bound))), 4 * float(np.max(gap)))
    marks = [
        Mark("shaded_rects", "warning", None, None, y0=bound),
        Mark("hline", "ink", None, bound),
        Mark("dots", "oracle", ranks, 0, count=oracle_count, size=_DOT_SIZE),
        Mark("dots", rival_color, ranks, gap, count=rival_count, size=_DOT_SIZE),
        Mark("segments", "ink", allowed_x, 1.07 * gap, y0=0.88 * gap),
    ]
    verdict = select_per_frame(is_broken & (rival_count > 0), ", past the bound")
    rival_text = f"a worse model won {format_count(rival_count, 'time')}{verdict}"
    labels = [
        Label(rival_text, rival_color, 0.26 * capacity, 1.04 * gap, "above"),
        Label(f"the best model won {format_count(oracle_count, 'time')}", "oracle", oracle_count / 2, 0, "above"),
        Label(f"bound: an excess of at most {format_result(bound)}", "ink", None, bound, "below"),
        Label(f"{format_parameter(allowed_count)} allowed", "ink", allowed_x, 0.91 * gap, "below"),
    ]
    caption = format_html(
        "Each dot is one sample. Every worse model has the same [[excess]], {gap}. {rate}",
        gap=format_result(gap),
        rate=_format_long_run_rate(result),
    )
    return Chart(
        f"pile-{values['scenario']}",
        f"The winner’s excess in {format_count(sample_count, 'sample')}",
        caption,
        Axis("number of samples", -0.005 * capacity, 1.01 * capacity),
        Axis("the winner’s excess", -0.06 * top, top),
        marks,
        labels,
        table=[("winner", "samples"), ("oracle", oracle_count.flat[0].item()), ("rival", rival_count.flat[0].item())],
    )


def build_probability_chart(values: Values, result: ScenarioResult) -> Chart:
    scenario = values["scenario"]
    text = SCENARIO_TEXTS[scenario]
    slider, stops = text.slider, np.array(text.slider.stops)
    claimed, corrected, is_exact = _compute_failure_curves(scenario)
    setting, fraction = np.clip(values[slider.key], stops[0], stops[-1]), result.failures.mean(axis=-1, keepdims=True)
    marks = [
        Mark("hline", "ink", None, result.delta),
        Mark("line", "warning", stops, claimed, "chance of failure"),
        Mark("point", "ink", setting, fraction, "these samples"),
    ]
    labels = [
        Label(f"allowed: δ = {format_percent(result.delta)}", "ink", None, result.delta, "above"),
        Label(
            "uncorrected" if text.correction else "exact chance",
            "warning",
            None,
            claimed[-1],
            "above" if text.correction else "below",
        ),
        Label("these samples", "ink", setting, fraction, "above"),
    ]
    if text.correction:
        marks.insert(2, Mark("line", "optimization", stops, corrected, "chance of failure, corrected"))
        labels.insert(0, Label("corrected", "optimization", stops[0], corrected[0], "below"))
    caption = format_html(
        "The {curve} is {method}. {rate}",
        curve="uncorrected curve" if text.correction else "curve",
        method=f"exact{text.curve_note}" if is_exact else f"estimated from {CURVE_TRIALS} other samples",
        rate=_format_long_run_rate(result),
    )
    x_axis = Axis(f"{slider.label} {slider.symbol}", slider.stops[0], slider.stops[-1], slider.log)
    y_axis = Axis("chance that the bound fails", -0.12, 1.12, ticks=_PERCENT_TICKS)
    title = "From safe to broken" if text.correction else "Safe at every setting"
    return Chart(f"failure-{scenario}", title, caption, x_axis, y_axis, marks, labels, handles=[Handle(slider)])


def _format_long_run_rate(result: ScenarioResult) -> str:
    if result.failure_probability is None:
        return ""
    rate = format_per_frame(_format_probability, result.failure_probability)
    return f"In the long run, the rate of failure is {rate}."


def _format_probability(probability: float) -> str:
    """Format a percentage or, for a rare event, its odds."""
    if probability == 0 or probability >= 1e-4:
        return format_percent(min(probability, 1 - 1e-9))  # no failure here is certain, though it can round to 1
    if probability < 1e-9:
        return "under 1 in 10⁹"
    return f"1 in {format_integer(float(f'{1 / probability:.3g}'))}"


@memoize
def _compute_failure_curves(scenario: str) -> tuple[Array, Array, bool]:
    """Return the failure probabilities of the claimed and corrected bounds at each stop, and whether both are exact."""
    stops = np.array(SCENARIO_TEXTS[scenario].slider.stops)[:, None]
    result = simulate_scenario(scenario, stops, trials=1)
    claimed = result.failure_probability
    if claimed is None:
        claimed = simulate_scenario(scenario, stops, CURVE_TRIALS, seed=1).failures.mean(axis=1)
    corrected = np.broadcast_to(result.corrected.failure_probability, stops.shape)
    return claimed.ravel(), corrected.ravel(), result.failure_probability is not None
