"""Computes the frames along one slider in bounded batches, so that the browser can follow a drag without requests."""

import time
from dataclasses import dataclass

import numpy as np

from oracle_core import Refusal
from oracle_ui.framework.page import DeferredDrag, DragMode, PerFrameDrag, VectorizedDrag
from oracle_ui.framework.parameters import Number

from .messages import Message, get_text_field
from .url_state import UrlState
from .view_serializer import serialize_view

BATCH_BUDGET_MS = 40  # of CPU for one reply. If the median frame alone exceeds it, the drag is deferred.


@dataclass(frozen=True)
class PrefetchPlan:
    """The frames that one reply will hold."""

    state: UrlState
    slider: Number
    mode: DragMode
    missing_indices: list[int]  # of the stops that the browser lacks, nearest to the thumb first
    frame_count: int  # how many of them fit in the budget
    cost_ms: float

    def build_reply(self) -> Message:
        indices = self.missing_indices[: self.frame_count]
        batches = []
        if isinstance(self.mode, VectorizedDrag):
            batches = self._build_vectorized(self.mode, sorted(indices))
        elif isinstance(self.mode, PerFrameDrag):
            batches = self._build_per_frame(self.mode, indices)
        is_complete = sum(len(batch["stops"]) for batch in batches) == len(self.missing_indices)
        return {
            "key": self.slider.key,
            "values": self.state.formatted_values,
            "batches": batches,
            "complete": is_complete,
        }

    def _build_vectorized(self, mode: VectorizedDrag, indices: list[int]) -> list[Message]:
        """Return one batch for the valid frames and one for the refused frames."""
        stops = np.array(self.slider.stops, dtype=float)[indices, None]
        texts = np.array(self.slider.stop_texts)[indices]
        is_invalid = np.zeros(len(stops), dtype=bool)
        if mode.is_invalid and indices:
            is_invalid |= np.ravel(mode.is_invalid(self.state.values | {self.slider.key: stops}))
        masks = [mask for mask in (~is_invalid, is_invalid) if mask.any()]
        return [self._build_batch(mode, texts[mask].tolist(), stops[mask]) for mask in masks]

    def _build_per_frame(self, mode: PerFrameDrag, indices: list[int]) -> list[Message]:
        deadline = time.perf_counter() + BATCH_BUDGET_MS / 1000
        batches = []
        for index in indices:
            text = self.slider.stop_texts[index]
            batches.append(self._build_batch(mode, [text], self.slider.parse_text(text)))
            if time.perf_counter() > deadline:
                break
        return batches

    def _build_batch(self, mode: VectorizedDrag | PerFrameDrag, stop_texts: list[str], value: object) -> Message:
        values = self.state.values | {self.slider.key: value}
        return {"stops": stop_texts, "view": serialize_view(mode.build_view, values)}


def plan_prefetch(state: UrlState, request: Message) -> PrefetchPlan | None:
    """Plan the reply to `request`, or return None if its "prefetch" field names none of the page's sliders."""
    key = get_text_field(request, "prefetch")
    controls = state.page.iter_controls(state.values) if key else ()
    slider = next((item for item in controls if isinstance(item, Number) and item.key == key and item.stops), None)
    if slider is None:
        return None
    current_stop = get_text_field(request, "current_stop")
    thumb = int(
        np.searchsorted(slider.stops, float(current_stop) if current_stop in slider.stop_texts else state.values[key])
    )
    cached_stops = set(get_text_field(request, "cached_stops").split())
    nearest_first = sorted(range(len(slider.stops)), key=lambda index: abs(index - thumb))
    missing = [index for index in nearest_first if slider.stop_texts[index] not in cached_stops]

    mode = state.page.get_drag_mode(state.values, key)
    if isinstance(mode, PerFrameDrag):
        return PrefetchPlan(state, slider, mode, missing, len(missing), BATCH_BUDGET_MS)
    if isinstance(mode, VectorizedDrag) and missing:
        costs = _estimate_frame_costs(mode, state, slider)
        if np.median(costs) <= BATCH_BUDGET_MS:
            cumulative = costs[missing].cumsum()
            budget_ms = max(BATCH_BUDGET_MS, mode.setup_cost_ms)  # so that a full batch is at most half setup
            frame_count = max(1, int(np.count_nonzero(cumulative <= budget_ms)))
            cost_ms = mode.setup_cost_ms + float(cumulative[frame_count - 1])
            return PrefetchPlan(state, slider, mode, missing, frame_count, cost_ms)
    return PrefetchPlan(state, slider, DeferredDrag(), [], 0, 0)


def _estimate_frame_costs(mode: VectorizedDrag, state: UrlState, slider: Number) -> np.ndarray:
    stops = np.array(slider.stops, dtype=float)[:, None]
    try:
        costs = mode.estimate_frame_cost(state.values | {slider.key: stops})
    except Refusal:  # the frames are refused too, which costs nothing
        costs = 0
    return np.broadcast_to(costs, stops.shape).ravel()
