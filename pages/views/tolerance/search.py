"""The scores of one search, and the models at which the tolerance lets it stop."""

import numpy as np

from oracle_core.selection.tolerance import compute_admissible_mask
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Label, Mark, round_axis_limit
from oracle_ui.framework.components import render_button, render_colored_text, render_panel, render_table
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html
from oracle_ui.framework.number_format import (
    format_compared,
    format_count,
    format_integer,
    format_parameter,
    format_result,
)
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.theorems.hoeffding import THEOREM

WORST = "worst"
MAX_SCORE_COUNT = 200
_MAX_TICK_COUNT = 20


class Search:
    """The listed scores, and the one at which the search stops. They may be fewer than the M models."""

    def __init__(self, values: Values) -> None:
        self.values, self.epsilon = values, values["epsilon"]
        self.scores, self.count = np.array(values["risks"]), len(values["risks"])
        self.gaps = self.scores - self.scores.min()
        self.is_admissible = compute_admissible_mask(self.scores, self.epsilon)
        if values["pick"] == WORST:
            self.pick_number = np.where(self.is_admissible, self.scores, -1).argmax(axis=-1, keepdims=True) + 1
        else:
            self.pick_number = np.full((*self.is_admissible.shape[:-1], 1), int(values["pick"]))
        self.has_pick = self.pick_number <= self.count
        self.pick_index: Array = np.minimum(self.pick_number, len(self.scores)) - 1
        self.is_pick_admissible = np.take_along_axis(self.is_admissible, self.pick_index, axis=-1)

    def build_chart(self) -> Chart:
        numbers, lowest = np.arange(1, len(self.scores) + 1), self.scores.min()
        limit = lowest + self.epsilon
        pick_x, pick_y = np.where(self.has_pick, self.pick_number, np.nan), self.scores[self.pick_index]
        marks = [
            Mark("band", "optimization", None, limit, "within ε of the lowest score", y0=lowest, term="optimization"),
            Mark("hline", "optimization", None, lowest, "lowest score"),
            Mark("dots", "optimization", numbers, np.where(self.is_admissible, self.scores, np.nan), "qualifies"),
            Mark("rings", "muted", numbers, np.where(self.is_admissible, np.nan, self.scores), "does not qualify"),
            Mark("large_ring", "winner", pick_x, pick_y, "the search stops here"),
        ]
        limit_text = select_per_frame(self.epsilon > 0, f"lowest + ε = {format_parameter(limit)}")
        labels = [
            Label("stops here", "winner", pick_x, pick_y, "above"),
            Label("lowest score", "optimization", None, lowest, "below"),
            Label(limit_text, "optimization", None, limit, "above"),
        ]
        ticks = [(float(number), str(number)) for number in numbers] if len(numbers) <= _MAX_TICK_COUNT else None
        max_y = round_axis_limit(1.1 * max(self.scores.max(), min(np.max(limit), 2), 0.01))
        # One shaded region stands for all the models whose scores are not listed.
        unlisted_count = np.maximum(self.values["M"] - self.count, 0.0)
        start = self.count + 0.6
        end = start + max(1.5, self.count / 2) if np.any(unlisted_count) else start
        region_end = np.where(unlisted_count > 0, end, np.nan)
        marks.append(Mark("shaded_rects", "ghost", region_end, None, "models whose scores are not listed", x0=start))
        unlisted_text = select_per_frame(unlisted_count > 0, f"{format_integer(unlisted_count)} more, not listed")
        labels.append(Label(unlisted_text, "muted", (start + region_end) / 2, 0.15 * max_y, "on"))
        x_axis, y_axis = Axis("model", 0.4, end, ticks=ticks), Axis("score Rₙ", 0, max_y)
        caption, actions = self._render_caption(), self._render_actions()
        return Chart("window", "What the tolerance allows", caption, x_axis, y_axis, marks, labels, actions=actions)

    def render_listed_scores(self) -> Html:
        rows = [
            (
                str(index + 1),
                format_parameter(score),
                format_compared(float(self.gaps[index]), self.epsilon),
                select_per_frame(self.is_admissible[..., index], "yes", "no"),
            )
            for index, score in enumerate(self.values["risks"])
        ]
        header = ("Model", "Score", "Gap to the lowest", "Qualifies")
        return render_panel("The listed scores", render_table("Scores", header, rows))

    def _render_caption(self) -> Html:
        gap, M = self.gaps[self.pick_index], self.values["M"]
        covered = select_per_frame(
            self.count <= M,
            ", and the bound covers it.",
            format_html(". Raise $M$ to {count} to cover it.", count=self.count),
        )
        excluded = format_html(
            r'<b class="warning">does not qualify</b>. With $\varepsilon$ that large, the bound would be {total}.',
            total=format_result(THEOREM.compute_bound(self.values | {"epsilon": gap}).total),
        )
        verdict = format_html(
            "Model {number} is {gap} above the lowest, so it {verdict}",
            number=format_integer(self.pick_number),
            gap=format_compared(gap, self.epsilon),
            verdict=select_per_frame(
                self.is_pick_admissible, render_colored_text("optimization", "qualifies") + covered, excluded
            ),
        )
        missing = f"There is no model {self.values['pick']}: the list ends at {format_integer(self.count)}."
        return format_html(
            "The band holds {admissible_count} of the {scores}. {verdict}",
            admissible_count=format_integer(self.is_admissible.sum(axis=-1, keepdims=True)),
            scores=format_count(self.count, "listed score"),
            verdict=select_per_frame(self.has_pick, verdict, render_colored_text("warning", missing)),
        )

    def _render_actions(self) -> Html:
        if self.values["pick"] == WORST:
            return EMPTY_HTML
        button = render_button("Set ε to its gap", epsilon=f"{self.gaps[self.pick_index].flat[0]:.15g}")
        return select_per_frame(self.has_pick, button)
