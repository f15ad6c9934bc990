"""The second chart: the exact distribution of the excess, with the bounds as vertical lines."""

from functools import reduce
from typing import Any

import numpy as np

from oracle_core.law_batch import Laws
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Label, Mark
from oracle_ui.framework.html import format_html
from oracle_ui.framework.number_format import format_confidence
from oracle_ui.framework.slider_frames import select_per_frame
from pages.views.sampling.level_markers import EXCESS_AXIS_TITLE, ExcessLevel, build_level_markers

from .observed_scores import take_per_frame
from .outcome import Outcome

MAX_BAR_COUNT = 20  # for the worse models; beyond that, neighbours share a bar

_Y_AXIS = Axis("how often", 0, 1.04, ticks=[(tick / 100, f"{tick}%") for tick in range(0, 101, 25)])
_LABEL_MARGIN = 0.38  # right of the largest level, as a fraction of it


def build_distribution_chart(outcome: Outcome) -> Chart:
    laws = outcome.laws
    levels = [
        ExcessLevel(
            f"{format_confidence(outcome.quantile_delta)} stay within", "winner", outcome.quantile, is_observed=True
        ),
        ExcessLevel("Worst-case luck", "muted", outcome.situation.hardest_gap),
        *outcome.bounds,
    ]
    largest_level = reduce(np.maximum, (level.excess for level in levels))
    first, last, probability = _group_excesses(laws)
    spacing = np.nan_to_num(laws.excess[..., 1:2], nan=np.inf) if laws.excess.shape[-1] > 1 else np.inf
    half_width = np.clip(0.42 * spacing, largest_level / 300, largest_level / 30)
    marks, labels = build_level_markers(levels, 0.97, 0.115)
    marks += [
        Mark("rects", "winner", last + half_width, probability, "a worse model wins", x0=first - half_width, y0=0),
        Mark("rects", "oracle", half_width, laws.probability[..., :1], "the best wins", x0=-half_width, y0=0),
    ]
    labels.append(Label("best", "oracle", 0, laws.probability[..., :1], "above"))
    scale = float(np.max(largest_level))
    x_axis = Axis(EXCESS_AXIS_TITLE, -scale / 20, scale * (1 + _LABEL_MARGIN))
    table = () if outcome.situation.is_dragged else _build_table(outcome, levels)
    bars = format_html(
        'The bars show how often <b class="oracle">the best</b> or <b class="winner">a worse model</b> wins. Every '
        "[[bound]] must cover [[hardest|worst-case luck]]."
    )
    caption = select_per_frame(laws.largest > 0, bars, "No model is worse than another, so there is no excess.")
    return Chart("law", "Many samples", caption, x_axis, _Y_AXIS, marks, labels, table=table)


def _group_excesses(laws: Laws) -> tuple[Array, Array, Array]:
    """Return the first and last excess of each group of consecutive positive excesses, and the group's probability."""
    positive_count = np.count_nonzero(laws.excess > 0, axis=-1, keepdims=True)
    group_size = np.maximum(-(-positive_count // MAX_BAR_COUNT), 1)
    edges = np.minimum(group_size * np.arange(np.clip(positive_count.max(), 1, MAX_BAR_COUNT) + 1), positive_count)
    starts, ends = edges[..., :-1], edges[..., 1:]  # a group holds the indices from start + 1 to end
    probability = np.diff(take_per_frame(laws.probability.cumsum(axis=-1), edges), axis=-1)
    first, last = take_per_frame(laws.excess, np.minimum(starts + 1, ends)), take_per_frame(laws.excess, ends)
    return first, last, np.where(starts < ends, probability, np.nan)


def _build_table(outcome: Outcome, levels: list[ExcessLevel]) -> list[tuple[Any, ...]]:
    """Return the CSV's rows: every excess, ungrouped, and then `levels`."""
    laws, trials = outcome.laws, outcome.run_trials()
    tail_probability = np.minimum(np.append(laws.probability[:0:-1].cumsum()[::-1], 0), 1)
    columns = (laws.excess, tail_probability, laws.probability, trials.law.probability)
    return [
        (
            "series",
            "excess R − R*",
            "chance of a larger excess",
            "chance of this excess",
            "share of the simulated samples",
        ),
        *(("what happens", *cells) for cells in zip(*(column.tolist() for column in columns), strict=True)),
        *((level.name, np.asarray(level.excess).item(), "", "", "") for level in levels),
    ]
