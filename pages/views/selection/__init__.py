"""Selection: the excess that luck really costs, beside what the bounds allow."""

from pathlib import Path

import numpy as np

from oracle_ui.framework.page import CodeExport, DeferredDrag, DragMode, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Number, Values

from . import cost, details, hidden_view, revealed_view
from .parameters import DEFAULTS, HIDDEN_KEYS, get_controls
from .situation import Situation

_MAX_FRAME_COST_MS = 80  # a hover fetches every frame, and a batch holds at least one


def build_view(values: Values) -> ViewModel:
    return revealed_view.build_view(values) if values["truth"] else hidden_view.build_view(values)


def export_code(values: Values) -> CodeExport:
    return revealed_view.export_code(values) if values["truth"] else hidden_view.export_code(values)


def get_drag_mode(values: Values, key: str) -> DragMode:
    slider = next(parameter for parameter in DEFAULTS if isinstance(parameter, Number) and parameter.key == key)
    if np.max(cost.estimate_frame_cost(values | {key: np.array(slider.stops)[:, None]})) > _MAX_FRAME_COST_MS:
        return DeferredDrag()
    return VectorizedDrag(
        build_view, lambda frames: Situation.from_values(frames).is_impossible, cost.estimate_frame_cost
    )


PAGE = Page(
    path="selection",
    title="Selection",
    question="What does a lucky winner cost?",
    defaults=DEFAULTS,
    initial_values={"situation": "spread", "M": 10, "spread": 0.18, "seed": 309, "band": "none"},
    get_controls=get_controls,
    build_view=build_view,
    get_drag_mode=get_drag_mode,
    estimate_cost=cost.estimate_view_cost,
    render_statement=details.render_statement,
    export_code=export_code,
    get_hidden_keys=lambda values: () if values["truth"] else HIDDEN_KEYS,
    assets=(Path(__file__).with_name("selection.css"),),
)
