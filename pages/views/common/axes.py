"""A chart axis for one parameter, and the grid on which a curve along it is evaluated."""

from functools import lru_cache

import numpy as np

from oracle_core import loss_bound
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.chart import Axis
from oracle_ui.framework.number_format import format_parameter
from oracle_ui.framework.parameters import Choice, Number, Values
from pages.parameters.shared import ETA, B

_LOG_GRID_SIZE = 64
_B_TICKS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5)


def make_axis_menu(key: str, parameters: list[Number]) -> Choice:
    return Choice(key, "", "Axis", {parameter.key: parameter.symbol for parameter in parameters})


def build_axis(parameter: Number, value: Numbers) -> Axis:
    """Return an axis over the slider's range, extended to include a typed `value`."""
    title = f"{parameter.label} {parameter.symbol}"
    if parameter is ETA:
        return Axis(title, 0, 1)
    low, high = _get_range(parameter, value)
    if parameter is B and high < 200 * low:
        return Axis(title, low, high, True, [(tick, format_parameter(tick)) for tick in _B_TICKS])
    return Axis(title, low, high, parameter.log)


def build_grid(parameter: Number, values: Values) -> Array:
    grid = _build_grid_in_range(parameter, *_get_range(parameter, values[parameter.key]))
    if parameter is B:  # L = 4B² must be at least R*
        return np.maximum(grid, np.sqrt(values["r_star"] / loss_bound(1)))
    return grid


def _get_range(parameter: Number, value: Numbers) -> tuple[float, float]:
    return min(parameter.stops[0], float(np.min(value))), max(parameter.stops[-1], float(np.max(value)))


@lru_cache(64)
def _build_grid_in_range(parameter: Number, low: float, high: float) -> Array:
    """The points have few digits, since the tooltip displays them."""
    if parameter is ETA:  # denser near 0, where the penalty is steep
        thousandths = np.r_[2, 4, 7, 10, 14, 20:60:5, 60:200:10, 200:600:20, 600:900:30, 900:991:10]
        return np.r_[min(low, 0.001), thousandths / 1000, max(high, 0.999)]
    if not parameter.log:
        return np.linspace(low, high, 31)
    interior = [float(f"{point:.2g}") for point in np.geomspace(low, high, _LOG_GRID_SIZE)[1:-1]]
    grid = np.array([low, *interior, high])
    return np.unique(grid.round() if parameter.domain.is_integer else grid)
