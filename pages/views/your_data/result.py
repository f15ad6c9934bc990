"""The view of a certified table: the key result, the charts, the report and the table of all models."""

from collections.abc import Callable

import numpy as np

from oracle_core import Certificate
from oracle_ui.framework.chart import Chart
from oracle_ui.framework.components import render_notice, render_panel, render_table
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html, sanitize_text
from oracle_ui.framework.number_format import format_confidence, format_count, format_result
from oracle_ui.framework.page import KeyResult, ViewModel

from .analysis import MAX_CHART_ROWS, LossAnalysis
from .charts import build_baseline_chart, build_leads_chart, build_means_chart
from .parameters import BASELINE_CHART, PROJECTION_CHART
from .projection_chart import build_projection_chart
from .widgets import render_message, render_name, render_notes


def build_result_view(analysis: LossAnalysis, chart_number: str) -> ViewModel:
    certificate, certificates, units = analysis.certificate, analysis.certificates, analysis.units
    charts: dict[str, Callable[[], Chart] | None] = {"Results": lambda: build_means_chart(analysis)}
    if certificate.M == 1:
        label = f"{units.population_name}, {'at least' if units.is_higher_better else 'at most'}"
    else:
        label = "percentage points behind" if units.failure_loss else f"behind in {units.population_name}"
        label += ", at most"
        charts = {
            "Rivals": lambda: build_leads_chart(analysis),
            **charts,
            "Against a baseline": lambda: build_baseline_chart(analysis),
            "Rows needed": None if analysis.is_drag else lambda: build_projection_chart(analysis),
        }
    lead = format_html(
        "With {confidence} confidence, {claim}",
        confidence=format_confidence(analysis.delta),
        claim=analysis.format_frames(lambda frame: _render_claim(analysis, certificates[frame])),
    )
    headline = format_html(
        '<p class="context">{title}: the pick’s {name} was <b>{mean}</b> on {rows}. '
        '<button class="link-button" data-action="upload-scroll">Your own table</button></p>',
        title=render_name(analysis.dataset.title),
        name=units.name,
        mean=units.format_mean(certificate.mean_loss),
        rows=format_count(certificate.n, analysis.row_noun),
    )
    key_value = analysis.format_frames(lambda frame: _format_key_value(analysis, certificates[frame]))
    has_model_rows = certificate.M == 1 or chart_number < PROJECTION_CHART
    return ViewModel(
        lead,
        charts,
        headline,
        details=None
        if analysis.is_drag
        else _render_details(analysis, certificate.M > 1 and chart_number == BASELINE_CHART),
        client_state={"chart_row_count": min(certificate.M, MAX_CHART_ROWS) * has_model_rows},
        key_result=KeyResult(key_value, label, "oracle"),
    )


def _format_key_value(analysis: LossAnalysis, certificate: Certificate) -> str:
    if certificate.M == 1:
        return analysis.units.format_mean(certificate.risk)
    return analysis.format_difference(certificate.excess) if certificate.excess else "0"


def _render_claim(analysis: LossAnalysis, certificate: Certificate) -> Html:
    units, contender_count = analysis.units, len(certificate.may_be_best)
    claim = "your pick ({pick}) is at most {value} {unit}behind the best of these {M:,} models."
    comment = "Any of them could still be the best."
    if certificate.M == 1:
        claim, comment = "the {mean} of {pick} is {limit} {value}.", "With one model there is nothing to compare."
    elif certificate.may_be_best == [certificate.pick]:
        claim = "your pick ({pick}) is the best of these {M:,} models, {value} behind:"
        comment = "every rival is ruled out."
    elif certificate.pick not in certificate.may_be_best:
        comment = "It is <b>not the best</b>."
    elif contender_count < certificate.M:
        comment = "Of those, <b>{count:,}</b> could still be the best, including yours."
    if certificate.says_nothing:
        comment = "That bound <b>says nothing</b> useful; the report below says why."
    return format_html(
        claim + " " + comment,
        pick=format_html('<b class="winner">{name}</b>', name=render_name(certificate.pick)),
        value=format_html('<b class="oracle">{value}</b>', value=_format_key_value(analysis, certificate)),
        unit="percentage points " * bool(units.failure_loss),
        mean=units.population_name,
        limit="at least" if units.is_higher_better else "at most",
        M=certificate.M,
        count=contender_count,
    )


def _render_raw_bounds(analysis: LossAnalysis) -> Html:
    return format_html(
        '<p>The certified [[excess]] is <b class="oracle">{excess}</b>, as in the CSV and on the other pages. '
        'Hoeffding’s bound would allow <b class="hoeffding">{hoeffding}</b>.</p>',
        excess=format_result(analysis.certificate.excess),
        hoeffding=format_result(analysis.hoeffding_excess),
    )


def _render_details(analysis: LossAnalysis, shows_baseline: bool) -> Html:
    certificate, names = analysis.certificate, analysis.names
    report = certificate.summary() + ("\n\n" + analysis.comparisons[0].format_summary() if shows_baseline else "")
    rows = []
    for index in analysis.indices_by_mean.tolist():
        lead = analysis.leads[0, index]
        verdict = "" if np.isnan(lead) else analysis.units.format_difference(lead)
        if shows_baseline:
            verdict = render_message(analysis.comparisons[0].describe_model(index))
        elif index == analysis.pick_index:
            verdict = "your pick"
        mean = analysis.units.format_mean(certificate.empirical[index])
        rows.append((render_name(names[index], 500), mean, "yes" if analysis.may_be_best[0, index] else "no", verdict))
    last_heading = "Against the baseline" if shows_baseline else "Could be ahead by"
    table = render_table("Every model", ("Model", analysis.units.name.capitalize(), "May be best", last_heading), rows)
    download = format_html(
        '<button data-action="export" data-format="csv" data-chart="{number}">Download CSV</button>',
        number=BASELINE_CHART if shows_baseline else "1",
    )
    shows_raw_bounds = certificate.M > 1 and analysis.units.failure_loss
    panels = [
        render_notice(certificate.advice) if certificate.says_nothing else EMPTY_HTML,
        format_html(
            '<section class="panel report"><h2>For your report</h2><button data-action="copy" aria-label="Copy the '
            'report">Copy</button><textarea readonly rows="6" aria-label="Report">{report}</textarea></section>',
            report=sanitize_text(report),
        ),
        render_panel("Every model", table + download),
        render_panel("In the units of the loss", _render_raw_bounds(analysis)) if shows_raw_bounds else EMPTY_HTML,
        render_panel("About the table", notes) if (notes := render_notes(analysis.losses.notes)) else EMPTY_HTML,
    ]
    return join_html(panels)
