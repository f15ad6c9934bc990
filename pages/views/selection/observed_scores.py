"""What is observable of one sample: the scores, and an interval around each. Nothing here knows a risk."""

import numpy as np

from oracle_core.selection.tolerance import compute_admissible_mask
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Label, Mark
from oracle_ui.framework.components import render_panel, render_table
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_integer, format_result

from .situation import Situation

MAX_TABLE_ROWS = 40
_MAX_NUMBERED_TICKS = 12  # beyond this many models, the automatic ticks are integers


class ObservedScores:
    """`scores` has shape (M,) or (frames, M), and a frame with fewer models ends in NaN."""

    def __init__(self, scores: Array, situation: Situation, band: str) -> None:
        self.scores, self.M, self.epsilon = scores, situation.M, situation.epsilon
        self.shows_intervals = band != "none"
        self.half_width = situation.compute_half_width(band)
        self._max_half_width = situation.compute_half_width("union")  # both bands are drawn on one scale
        self.low, self.high = np.maximum(scores - self.half_width, 0), np.minimum(scores + self.half_width, 1)
        self.lowest = np.nanmin(scores, axis=-1, keepdims=True)
        self.is_admissible = compute_admissible_mask(np.where(np.isnan(scores), np.inf, scores), self.epsilon)
        self.admissible_count = np.count_nonzero(self.is_admissible, axis=-1, keepdims=True)
        self.dot_size = np.select([self.M <= 25, self.M <= 150], [0.9, 0.5], 0.3)
        margin = 0.5 + self.M / 40
        self._x_range = 1 - margin, self.M + margin
        self.x = self.compute_x(np.arange(scores.shape[-1]))

    def compute_x(self, indices: Array) -> Array:
        """Return each model's number. The frames of a drag of M share one axis, so there it is scaled to [0, 1]."""
        numbers = indices + 1
        if np.ndim(self.M) == 0:
            return numbers
        left, right = self._x_range
        return np.where(numbers <= self.M, (numbers - left) / (right - left), np.nan)

    def build_x_axis(self) -> Axis:
        if np.ndim(self.M):
            return Axis("model", 0, 1, ticks=[(0.5, "from 1 to M")], follows_drag=True)
        ticks = [(number, str(number)) for number in range(1, self.M + 1)] if self.M <= _MAX_NUMBERED_TICKS else None
        return Axis("model", *self._x_range, ticks=ticks, follows_drag=True)

    def build_y_axis(self, title: str) -> Axis:
        low = max(float(np.nanmin(self.scores - self._max_half_width)), 0)
        high = min(float(np.nanmax(self.scores + self._max_half_width)), 1)
        height = max(high - low, 1e-9)
        return Axis(title, low - 0.08 * height, high + 0.03 * height)

    def build_marks(self) -> tuple[list[Mark], list[Label]]:
        """Return the tolerance's band, the intervals and the scores."""
        max_admissible = np.where(self.epsilon > 0, np.minimum(self.lowest + self.epsilon, 1), np.nan)
        interval_count, size = self.M * self.shows_intervals, self.dot_size
        marks = [
            Mark("band", "optimization", None, max_admissible, "scores within ε of the lowest", y0=self.lowest),
            Mark(
                "segments",
                "penalty-fill",
                self.x,
                self.high,
                "interval",
                y0=self.low,
                size=4 * size**2,
                count=interval_count,
            ),
            Mark("dots", "ink", self.x, self.scores, "score", size=size, count=self.M),
        ]
        return marks, [Label("within ε", "optimization", None, max_admissible, "above")]

    def highlight_model(self, index: Array, name: str, text: str) -> tuple[list[Mark], Label]:
        """Return marks that make one model's score stand out among a thousand, and a label with `text`."""
        x, score = self.compute_x(index), take_per_frame(self.scores, index)
        marks = [Mark("large_ring", "winner", x, score, size=0.8), Mark("dots", "winner", x, score, name)]
        return marks, Label(text, "winner", x, score, "below")

    def gather_models(self, mask: Array, *rows: Array) -> list[Array]:
        """Return x, then each of `rows`, for the models in `mask` alone. A frame with fewer of them ends in NaN."""
        max_count = max(np.count_nonzero(mask, axis=-1).max(), 1)
        indices = np.argsort(~mask, axis=-1, kind="stable")[..., :max_count]
        gathered = [self.compute_x(indices), *(take_per_frame(row, indices) for row in rows)]
        return [np.where(take_per_frame(mask, indices), row, np.nan) for row in gathered]

    def render_interval_legend(self) -> Html:
        template = 'Each score has an <b class="penalty">interval of ±{half_width}</b>'
        return format_html(template, half_width=format_result(self.half_width))

    def render_table_panel(self, extra_columns: dict[str, list[str]]) -> Html:
        """Return a table of the lowest scores. Each of `extra_columns` has a cell for every model."""
        rows = (
            (
                format_integer(index + 1),
                format_result(self.scores[index]),
                f"{format_result(self.low[index])} to {format_result(self.high[index])}",
                *(cells[index] for cells in extra_columns.values()),
            )
            for index in sorted(np.argsort(self.scores, kind="stable")[:MAX_TABLE_ROWS].tolist())
        )
        title = "This sample" + (
            f"’s {MAX_TABLE_ROWS} lowest scores (the CSV has all)" if self.M > MAX_TABLE_ROWS else ""
        )
        return render_panel(title, render_table("This sample", ("Model", "Score", "Interval", *extra_columns), rows))


def take_per_frame(rows: Array, indices: Array) -> Array:
    """Return each frame's entries at that frame's `indices`."""
    return rows[indices] if rows.ndim == 1 else np.take_along_axis(rows, np.atleast_2d(indices), axis=-1)
