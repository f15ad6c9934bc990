"""The charts with a row for each model: its lead over the pick, its mean, and its difference from the baseline."""

from typing import Any

import numpy as np

from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Label, Mark, round_axis_limit
from oracle_ui.framework.html import format_html, sanitize_text
from oracle_ui.framework.number_format import format_count
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame

from .analysis import MAX_CHART_ROWS, LossAnalysis
from .widgets import render_message


class ModelRows:
    """The `MAX_CHART_ROWS` models of highest `priority`, the lowest mean loss on top. Arrays have a row per frame."""

    def __init__(self, analysis: LossAnalysis, priority: Array) -> None:
        by_mean = analysis.indices_by_mean
        ranks = np.argsort(-priority[:, by_mean], axis=1, kind="stable")[:, :MAX_CHART_ROWS]
        self.indices = by_mean[np.sort(ranks, axis=1)]
        self.heights = np.arange(ranks.shape[1], 0, -1.0)
        self.half_bar = min(0.33, 0.045 * len(self.heights))  # a bar is no thicker among few rows than among many
        self.names = [
            format_per_frame(lambda index: sanitize_text(analysis.names[index]), column[:, None])
            for column in self.indices.T
        ]
        ticks = list(zip(self.heights.tolist(), self.names, strict=True))
        self.axis = Axis("", 0.4, len(ticks) + 0.6, ticks=ticks, follows_drag=True)
        hidden_count = len(by_mean) - len(ticks)
        self.note = f" The table below has the other {format_count(hidden_count, 'model')}." if hidden_count else ""

    def select_columns(self, table: Array) -> Array:
        return np.take_along_axis(table, self.indices, axis=1)

    def find_height(self, index: int) -> Array:
        return self.heights[(self.indices == index).argmax(axis=1)][:, None]


def build_leads_chart(analysis: LossAnalysis) -> Chart:
    rows, units = _select_closest_rivals(analysis), analysis.units
    leads, heights = rows.select_columns(analysis.leads), rows.heights
    tips = units.convert_difference(leads)
    ends = np.nan_to_num(tips)
    marks = [
        Mark("vline", "winner", 0.0, None),
        Mark("shaded_rects", "oracle", tips, heights + rows.half_bar, x0=0.0, y0=heights - rows.half_bar),
        Mark("dots", "oracle", tips, heights, "could be ahead by", items=rows.names),
    ]
    labels = [Label("your pick", "winner", 0.0, rows.find_height(analysis.pick_index))]
    for row, height in enumerate(heights.tolist()):
        lead, is_rival = leads[:, [row]], rows.indices[:, [row]] != analysis.pick_index
        text = format_per_frame(lambda value: "" if np.isnan(value) else analysis.format_difference(value), lead)
        labels.append(Label(text, "oracle", np.maximum(ends[:, [row]], 0), height))
        labels.append(Label(select_per_frame(np.isnan(lead) & is_rival, "ruled out"), "muted", 0.0, height))
    caption = select_per_frame(
        np.isnan(leads).all(axis=1),
        format_html("Every rival is ruled out, so none can be ahead of your pick."),
        format_html("A bar shows [[lead|how far ahead]] that rival could be, if it is the best."),
    ) + format_html(
        ' Hoeffding’s bound allows <b class="hoeffding">{hoeffding}</b>.{note}',
        hoeffding=format_per_frame(units.format_difference, analysis.hoeffding_excess),
        note=rows.note,
    )
    low = -round_axis_limit(-1.3 * float(ends.min())) if ends.min() < 0 else 0
    high = round_axis_limit(1.3 * float(ends.max()) or units.convert_difference(analysis.certificate.L) / 100)
    unit = "percentage points" if units.failure_loss else units.name
    x = Axis(f"could beat your pick by ({unit})", low, max(high, -low / 2))
    title = "How far ahead could each rival be?"
    return Chart("leads", title, caption, x, rows.axis, marks, labels, table=_list_csv_rows(analysis))


def build_means_chart(analysis: LossAnalysis) -> Chart:
    rows, units, certificate = _select_closest_rivals(analysis), analysis.units, analysis.certificate
    means, may_be_best = (
        units.convert_mean(certificate.empirical[rows.indices]),
        rows.select_columns(analysis.may_be_best),
    )
    pick_mean, pick_height = units.convert_mean(certificate.mean_loss), rows.find_height(analysis.pick_index)
    marks = [
        Mark("rings", "muted", np.where(may_be_best, np.nan, means), rows.heights, "ruled out", items=rows.names),
        Mark("dots", "oracle", np.where(may_be_best, means, np.nan), rows.heights, "may be best", items=rows.names),
        Mark("large_ring", "winner", pick_mean, pick_height),
    ]
    labels = [Label(f"  your pick, {units.format_mean(certificate.mean_loss)}", "winner", pick_mean, pick_height)]
    for row, height in enumerate(rows.heights.tolist()):
        text = format_per_frame(
            lambda index: (
                "" if index == analysis.pick_index else units.format_mean(float(certificate.empirical[index]))
            ),
            rows.indices[:, [row]],
        )
        labels.append(Label(text, "muted", means[:, [row]], height))
    caption = format_html(
        'Filled dots <b class="oracle">may still be best</b>. Rings are ruled out: they trail by more than luck '
        "explains.{note}",
        note=rows.note,
    )
    if certificate.M == 1:
        risks = np.array([[item.risk] for item in analysis.certificates])
        limits = units.convert_mean(risks)
        marks.insert(0, Mark("shaded_rects", "oracle", limits, 1.05, "limit", x0=pick_mean, y0=0.95))
        labels.append(Label("limit " + format_per_frame(units.format_mean, risks), "oracle", limits, 1.05, "above"))
        caption = format_html(
            "The dot is its {name} here. Its {true_name} is no worse than the bar’s far end.",
            name=units.name,
            true_name=units.population_name,
        )
        means = np.append(means, limits)
    width = float(np.ptp(means)) or units.convert_difference(certificate.L) / 10
    title = units.name + ", %" * bool(units.failure_loss) + " (higher is better)" * units.is_higher_better
    x = Axis(title, float(means.min()) - 0.08 * width, float(means.max()) + 0.35 * width)
    title = f"How each did on {format_count(certificate.n, analysis.row_noun)}"
    return Chart("means", title, caption, x, rows.axis, marks, labels, table=_list_csv_rows(analysis))


def build_baseline_chart(analysis: LossAnalysis) -> Chart:
    """The x axis is each model's advantage over the baseline, so that right is better in any units."""
    comparisons, baseline, names = analysis.comparisons, analysis.baseline_index, analysis.names
    rows = ModelRows(analysis, analysis.baseline_chart_mask[None].astype(int))
    indices, heights = rows.indices[0], rows.heights
    lower, upper = (np.array([getattr(item, end)[indices] for item in comparisons]) for end in ("lower", "upper"))
    left, middle, right = (
        -analysis.units.convert_difference(item) for item in (upper, comparisons[0].difference[indices], lower)
    )
    verdicts = {
        "better": ("optimization", upper < 0),
        "worse": ("penalty", lower > 0),
        "undecided": ("muted", (upper >= 0) & (lower <= 0) & (indices != baseline)),
    }
    marks = [Mark("vline", "ink", 0.0, None)]
    labels = [Label("the baseline", "ink", 0.0, rows.find_height(baseline))]
    for verdict, (color, mask) in verdicts.items():
        ends = np.where(mask, right, np.nan)
        marks.append(Mark("shaded_rects", color, ends, heights + rows.half_bar, x0=left, y0=heights - rows.half_bar))
        marks.append(Mark("dots", color, np.where(mask, middle, np.nan), heights, verdict, items=rows.names))
        for row in np.flatnonzero(mask.any(axis=0)).tolist():
            margin = format_per_frame(analysis.format_difference, (upper if verdict == "better" else lower)[:, [row]])
            text = verdict if verdict == "undecided" else f"≥ {margin} {verdict}"
            end = np.maximum(right[:, [row]], 0)
            labels.append(Label(select_per_frame(mask[:, [row]], text), color, end, float(heights[row])))
    subject = next(index for index in [analysis.pick_index, *indices.tolist()] if index != baseline)
    caption = format_html(
        "<b>{verdict}</b> Each dot is a difference seen, and its bar holds the true one. Choose the baseline before "
        "you see the results.{note}",
        verdict=analysis.format_frames(lambda frame: render_message(comparisons[frame].describe_model(subject))),
        note=rows.note,
    )
    width = float(right.max() - left.min())
    x_title = f"advantage in {describe_difference_unit(analysis)}"
    x = Axis(x_title, float(left.min()) - 0.03 * width, float(right.max()) + 0.9 * width)  # room for the labels
    table: list[Any] = [("model", "baseline", "difference", "lower", "upper", "delta")]
    first = comparisons[0]
    for index in [] if analysis.is_drag else analysis.indices_by_mean.tolist():
        interval = (float(item[index]) for item in (first.difference, first.lower, first.upper))
        table.append((names[index], names[baseline], *interval, first.delta))
    title = f"Against “{sanitize_text(names[baseline])}”"
    return Chart("baseline", title, caption, x, rows.axis, marks, labels, table=table)


def describe_difference_unit(analysis: LossAnalysis) -> str:
    return analysis.units.name + ", points" * bool(analysis.units.failure_loss)


def _select_closest_rivals(analysis: LossAnalysis) -> ModelRows:
    priority = np.nan_to_num(analysis.leads, nan=-np.inf)
    priority[:, analysis.pick_index] = np.inf
    return ModelRows(analysis, priority)


def _list_csv_rows(analysis: LossAnalysis) -> list[tuple[Any, ...]]:
    """Return a row for each model, in the units of the loss. The pick's row also holds the certificate."""
    if analysis.is_drag:
        return []
    result = analysis.certificate
    bounds = (result.excess, analysis.hoeffding_excess) if result.M > 1 else ("", "")
    pick_cells = (result.gap, *bounds, result.risk, result.delta, result.L, result.n)
    header = "model empirical_risk may_be_best pick gap excess hoeffding risk delta L n lead"
    rows: list[tuple[Any, ...]] = [tuple(header.split())]
    for index in analysis.indices_by_mean.tolist():
        is_pick, lead = index == analysis.pick_index, float(analysis.leads[0, index])
        cells = (analysis.names[index], float(result.empirical[index]), bool(analysis.may_be_best[0, index]), is_pick)
        rows.append((*cells, *(pick_cells if is_pick else [""] * len(pick_cells)), "" if np.isnan(lead) else lead))
    return rows
