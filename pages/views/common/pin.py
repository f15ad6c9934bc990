"""The pinned setting: a reference curve that stays fixed while the sliders move."""

import numpy as np

from oracle_core import Refusal
from oracle_ui.framework.chart import Chart, Label, Mark
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.page import Button
from oracle_ui.framework.parameters import Number, Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import PIN, QUANTITIES
from pages.theorems.theorem import Quantity, Theorem

from .axes import build_grid

_CURVE_NAMES = {"total": "pinned bound", "excess": "pinned excess"}


def make_pin_button(values: Values) -> Button:
    return (
        Button("Unpin", {"pin": ""}) if values["pin"] else Button("Pin this setting", {"pin": PIN.format_value(values)})
    )


def draw_pin(chart: Chart, theorem: Theorem, values: Values, parameter: Number, quantity: Quantity) -> None:
    """Add the pinned curve, if any, to a `chart` of `quantity` against `parameter`. It replaces the ghosts."""
    if not values["pin"]:
        return
    pinned = {key: value for key, value in PIN.complete_value(values["pin"], values).items() if key in values}
    try:
        grid = build_grid(parameter, pinned)
        y = getattr(theorem.compute_bound(pinned), quantity)
        curve = getattr(theorem.compute_bound(pinned | {parameter.key: grid}), quantity)
    except Refusal:
        chart.caption += " The pinned setting has no bound on this page."
        return
    for mark in chart.marks:
        mark.ghost = False
    name, x = _CURVE_NAMES[quantity], pinned[parameter.key]
    chart.marks += [Mark("dotted", "ghost", grid, curve, name), Mark("rings", "ghost", x, y, "pinned setting")]
    chart.labels.insert(1, Label(f"{name} {format_result(y)}", "ghost", x, y, "above"))
    chart.caption += f" {_format_differences(pinned, values)} {name} is {format_result(y)}."
    chart.y.high = max(chart.y.high, 1.15 * float(np.max(y)))


def _format_differences(pinned: Values, values: Values) -> str:
    """Return the start of the caption's sentence, which lists the `pinned` values that differ from `values`."""
    differences, has_difference = "", False
    for key, value in pinned.items():
        parameter, is_different = QUANTITIES[key], values[key] != value
        differences += select_per_frame(is_different, f" {parameter.symbol or key} = {parameter.format_value(value)},")
        has_difference = has_difference | is_different
    return select_per_frame(has_difference, f"With{differences} the", "The")
