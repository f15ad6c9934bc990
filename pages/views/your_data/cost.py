"""Estimates of the page's CPU time, in milliseconds. They schedule requests, and never affect a result."""

from collections.abc import Callable

from oracle_ui.framework.page import DeferredDrag, DragMode, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Values

from .analysis import MAX_CHART_ROWS
from .dataset import Dataset
from .parameters import BASELINE_CHART, PROJECTION_CHART

_MAX_DRAG_SETUP_MS = 750  # beyond this, most drags would end before their first frames arrive
_MS_PER_LOSS = 8e-5  # to validate a loss and compress its difference from another model's


def estimate_view_cost(dataset: Dataset, chart_number: str) -> float:
    model_count = len(dataset.model_names)
    cost = 5 + _MS_PER_LOSS * dataset.cell_count + 0.04 * model_count
    if chart_number >= PROJECTION_CHART:  # the bootstrap dominates
        return cost + 5.5e-4 * dataset.cell_count + 0.7 * model_count
    return cost * (3 if chart_number == BASELINE_CHART else 1)


def choose_drag_mode(dataset: Dataset, chart_number: str, build_view: Callable[[Values], ViewModel]) -> DragMode:
    """Each batch of frames passes over the rows once. The cost of a frame does not depend on their number."""
    model_count = len(dataset.model_names)
    drawn_count = min(model_count, MAX_CHART_ROWS)
    comparison_count = model_count + (2 * drawn_count + model_count / 4) * (chart_number == BASELINE_CHART)
    setup_cost = comparison_count * (_MS_PER_LOSS * dataset.row_count + 0.015)
    if setup_cost > _MAX_DRAG_SETUP_MS:
        return DeferredDrag()
    frame_cost = 0.05 + 0.003 * drawn_count + 0.0025 * comparison_count
    return VectorizedDrag(build_view, estimate_frame_cost=lambda _: frame_cost, setup_cost_ms=setup_cost)
