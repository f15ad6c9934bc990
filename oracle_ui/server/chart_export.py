"""Exports one chart: as CSV, or as the data from which the browser draws a standalone image."""

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from oracle_core import Refusal
from oracle_ui.framework.chart import Chart, Mark
from oracle_ui.framework.html import sanitize_text

from .messages import Message, get_text_field
from .url_state import CHART, UrlState
from .view_serializer import serialize_chart

EXPORT_FORMATS = ("svg", "png", "csv")
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def handle_export(state: UrlState, request: Message) -> Message:
    number, extension = get_text_field(request, "export"), get_text_field(request, "format")
    is_valid = number in CHART.options and extension in EXPORT_FORMATS
    return {"export": export_chart(state, int(number), extension) if is_valid else None}


def estimate_export_cost(state: UrlState, request: Message) -> float:
    number = get_text_field(request, "export")
    return state.select_chart(int(number)).estimate_cost() if number in CHART.options else 0


def export_chart(state: UrlState, number: int, extension: str) -> Message | None:
    """Return the export of the chart on tab `number`, counted from 1, or None if the view has no such chart."""
    state = state.select_chart(number)
    try:
        builders = list(state.page.build_view(state.values).charts.values())
        build_chart = builders[number - 1] if number <= len(builders) else None
        if build_chart is None:
            return None
        chart = build_chart()
    except Refusal:
        return None
    export = {"name": f"{state.page.path or state.page.title.lower()}-{number}.{extension}", "format": extension}
    if extension == "csv":
        return export | {"text": format_csv(chart.table or _iter_chart_rows(chart))}
    return export | {"chart": serialize_chart(chart), "title": chart.title, "setting": _describe_setting(state)}


def format_csv(rows: Any) -> str:
    """Return `rows` as CSV in which no text cell can run as a spreadsheet formula."""
    output = io.StringIO()
    csv.writer(output).writerows([_escape_cell(cell) for cell in row] for row in rows)
    return output.getvalue()


def _iter_chart_rows(chart: Chart) -> Iterator[tuple[Any, ...]]:
    yield "series", chart.x.title, chart.y.title, f"{chart.x.title}, from", f"{chart.y.title}, from", "item"
    for mark in chart.marks:
        if mark.name:
            yield from _iter_mark_rows(mark)


def _iter_mark_rows(mark: Mark) -> Iterator[tuple[Any, ...]]:
    x, items = mark.x, list(mark.items)
    if mark.style == "curves":
        curve_count = np.size(mark.y) // np.size(x)
        items = [item for item in items for _ in range(np.size(x))]
        x = np.tile(np.ravel(x), curve_count)
    columns = [np.array([None]) if column is None else np.ravel(column) for column in (x, mark.y, mark.x0, mark.y0)]
    rows = list(zip(*(column.tolist() for column in np.broadcast_arrays(*columns)), strict=True))
    if mark.count is not None:
        rows = rows[: int(np.ravel(mark.count)[0])]
    for index, row in enumerate(rows):
        if not any(cell is not None and math.isnan(cell) for cell in row):
            yield mark.name, *row, items[index] if index < len(items) else ""


def _describe_setting(state: UrlState) -> list[str]:
    """Describe each value that a control sets, and each sticky one, except those that the page hides."""
    page, values = state.page, state.values
    parameters = [*page.list_controlled_parameters(values), *(item for item in page.defaults if item.is_sticky)]
    described = {parameter.key: parameter for parameter in parameters}
    hidden_keys = page.get_hidden_keys(values)
    descriptions: list[str] = []
    for key, parameter in described.items():
        if any(text.startswith(f"{parameter.symbol} = ") for text in descriptions):  # two parameters share a symbol
            parameter = replace(parameter, symbol=f"{parameter.symbol} {parameter.label}")
        if key not in hidden_keys:
            descriptions.append(parameter.describe_value(values[key]))
    return list(filter(None, descriptions))


def _escape_cell(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = sanitize_text(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text
