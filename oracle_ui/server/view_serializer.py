"""Converts a view model to what the browser displays: markup for the slots, and the selected chart."""

from collections.abc import Callable
from typing import Any

from oracle_core import Refusal
from oracle_ui.framework.chart import Chart
from oracle_ui.framework.html import EMPTY_HTML, Html, escape_html, format_html, join_html
from oracle_ui.framework.page import KeyResult, ViewModel
from oracle_ui.framework.parameters import Values

from .controls import render_select


def serialize_view(build_view: Callable[[Values], ViewModel], values: Values) -> dict[str, Any]:
    """Serialize `build_view(values)`, or the message of the `Refusal` that it raises."""
    try:
        return _serialize_view_model(build_view(values), int(values["chart"]))
    except Refusal as refusal:
        message = format_html('<span class="refusal" role="alert">{message}</span>', message=str(refusal))
        return _serialize_view_model(ViewModel(message, {}), 1) | {"refused": True}


def serialize_chart(chart: Chart) -> dict[str, Any]:
    handles = [
        {"key": handle.parameter.key, "axis": handle.axis, "stop_positions": handle.stop_positions}
        | ({"stops": " ".join(handle.parameter.stop_texts)} if handle.stop_positions is not None else {})
        for handle in chart.handles
    ]
    fields = {name: getattr(chart, name) for name in ("id", "x", "y", "marks", "labels", "ghost_label")}
    return fields | {"handles": handles}


def _serialize_view_model(view: ViewModel, requested_chart: int) -> dict[str, Any]:
    names = list(view.charts)
    selected = min(requested_chart, len(names))
    build_chart = view.charts[names[selected - 1]] if names else None
    chart = build_chart() if build_chart else None
    slots = {
        "key-result": _render_key_result(view.key_result),
        "lead": view.lead,
        "headline": view.headline,
        "aside": view.aside,
        "details": view.details,
        "tabs": _render_tabs(names, selected),
        "chart-title": chart.title if chart else None,
        "chart-actions": _render_actions(chart) if chart else None,
        "caption": chart.caption if chart else None,
    }
    return {
        "slots": {name: content and escape_html(content) for name, content in slots.items()},
        "charts": [serialize_chart(chart) if chart else None][: len(names)],
        "chart_count": len(names),
        "selected_chart": selected,
        "client_state": view.client_state,
    }


def _render_key_result(result: KeyResult | None) -> Html:
    if result is None:
        return EMPTY_HTML
    template = '<b class="{color}">{value}</b> <span>{label}</span>'
    return format_html(template, color=result.color, value=result.value, label=result.label)


def _render_tabs(names: list[str], selected: int) -> Html:
    return join_html(
        format_html(
            """<button data-set='{{"chart": "{number}"}}' aria-pressed="{is_pressed}">{name}</button>""",
            number=number,
            is_pressed=str(number == selected).lower(),
            name=name,
        )
        for number, name in enumerate(names, 1)
    )


def _render_actions(chart: Chart) -> Html:
    if not chart.menu:
        return chart.actions
    template = '<label class="axis-menu">{label} {select}</label>{actions}'
    return format_html(template, label=chart.menu.label, select=render_select(chart.menu), actions=chart.actions)
