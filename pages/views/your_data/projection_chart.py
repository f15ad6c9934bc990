"""The chart of the excess that more rows would certify, with its bootstrap range."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np

from oracle_core import Certificate, certify
from oracle_core.validation import MAX_COUNT
from oracle_ui.framework.chart import Axis, Chart, Label, Mark, round_axis_limit
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import format_integer

from .analysis import LossAnalysis
from .charts import describe_difference_unit

_POINT_COUNT = 16
_LARGE_CELL_COUNT = 500_000
_EXTRA_RIVAL_COUNT = 10


def build_projection_chart(analysis: LossAnalysis) -> Chart:
    certificate, target, convert_units = analysis.certificate, analysis.target, analysis.units.convert_difference
    n, noun = certificate.n, analysis.row_noun + "s"
    needed = analysis.rows_needed if target and target < certificate.excess else None
    last = min(max(30 * n, 10 * (needed or n)), MAX_COUNT)
    grid = np.geomspace(float(n), float(last), _POINT_COUNT).round()
    projection = _prune_rivals(analysis).project_excess(target, np.union1d(grid, [float(needed or n)]))
    counts, excess, lower, upper = (
        projection.row_counts,
        *map(convert_units, (projection.excess, projection.lower, projection.upper)),
    )
    marks = [
        Mark("band", "oracle", counts, upper, "90% of resamples", y0=lower),
        Mark("line", "oracle", counts, excess, "projected excess"),
        Mark("dots", "oracle", float(n), excess[0], "now"),
    ]
    labels = [Label(f"now: {analysis.format_difference(certificate.excess)}", "oracle", float(n), excess[0])]
    if upper[1] - lower[1] > 0.02 * excess[0]:  # a thinner band is hidden by the line
        labels.append(Label("90% of resamples", "muted", counts[1], upper[1]))
    verdict = f"These {noun} have settled it: no rival can be ahead."
    if target:
        target_text = analysis.units.format_difference(target)
        marks.append(Mark("hline", "penalty", None, convert_units(target), "target"))
        labels.append(
            Label(f"target {analysis.format_difference(target)}", "penalty", None, convert_units(target), "above")
        )
        verdict = f"It would take over 10¹² {noun} like these to reach {target_text}."
        if needed and projection.rows_range:
            low, high = projection.rows_range
            high_text = _format_rounded_up(high) if high else f"over {format_integer(last)}, or never"
            spread = f"{_format_rounded_up(low)} to {high_text}" if low else high_text
            count_text = _format_rounded_up(needed)
            verdict = (
                f"About {count_text} {noun} like these, in all, would reach {target_text}; resampling gives {spread}."
            )
            marks.append(Mark("diamond", "penalty", float(needed), convert_units(target), "rows needed"))
            labels.insert(
                0, Label(f"about {count_text} {noun}", "penalty", float(needed), convert_units(target), "above")
            )
        elif certificate.excess <= target:
            verdict = f"The target of {target_text} is already met."
        elif target <= certificate.gap:
            gap = analysis.format_difference(certificate.gap)
            verdict = f"No number of {noun} like these reaches {target_text}: your pick trails the winner by {gap}."
    caption = format_html("<b>{verdict}</b> The curve is a projection, not a guarantee.", verdict=verdict)
    high_end = (
        max(upper.max(), excess.max(), convert_units(min(target or 0, certificate.L)))
        or convert_units(certificate.L) / 100
    )
    round_counts = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]
    ticks = [(float(count), f"{count:,}") for count in round_counts if n / 1.15 <= count <= last]
    x = Axis(f"{noun} in all, n", n / 1.15, float(last), log=True, ticks=ticks if last <= 10**6 else None)
    y = Axis(f"excess in {describe_difference_unit(analysis)}", 0, round_axis_limit(1.05 * high_end))
    return Chart("projection", "How many rows are needed?", caption, x, y, marks, labels)


def _prune_rivals(analysis: LossAnalysis) -> Certificate:
    """For a large table, certify only the pick, the models that may be best, and the `_EXTRA_RIVAL_COUNT` next best.

    δ shrinks with the number of rivals, so each comparison keeps its level. More rows never readmit a rival, so the
    curve is exact. The bootstrap range omits the resamples' chance of readmitting a pruned one.
    """
    certificate, losses, by_mean = analysis.certificate, analysis.losses, analysis.indices_by_mean
    is_kept = analysis.may_be_best[0] | (np.arange(certificate.M) == analysis.pick_index)
    is_kept[by_mean[~is_kept[by_mean]][:_EXTRA_RIVAL_COUNT]] = True
    delta = certificate.delta * (is_kept.sum() - 1) / (certificate.M - 1)
    if analysis.dataset.cell_count <= _LARGE_CELL_COUNT or is_kept.all() or delta < 1e-300:
        return certificate
    subset = replace(losses, names=list(compress(losses.names, is_kept)), values=losses.values.T[is_kept].T)
    return certify(subset, certificate.pick, delta)


def _format_rounded_up(count: int) -> str:
    """Round up to three significant digits."""
    unit = 10 ** max(len(str(count)) - 3, 0)
    return format_integer(math.ceil(count / unit) * unit)
