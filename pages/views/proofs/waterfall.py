"""The chain as a waterfall chart: each bar starts at the previous line's value, so its length is that line's slack."""

import numpy as np

from oracle_ui.framework.chart import Axis, Chart, Label, Mark, round_axis_limit
from oracle_ui.framework.number_format import format_result

from . import chain
from .navigation import render_navigation
from .proof import Proof

_HALF_BAR_HEIGHT = 0.27  # in rows


def build_chart(proof: Proof, current_index: int) -> Chart:
    lines, rungs = proof.lines, proof.ladder.rungs
    rows = np.arange(len(lines), 0, -1.0)  # the first line is at the top
    start, end, current_row = proof.get_value(0), proof.get_value(len(lines) - 1), rows[current_index]

    marks = [
        Mark("band", "ghost", None, current_row + 0.5, y0=current_row - 0.5),
        Mark("segments", "muted", rungs[..., :-1], rows[1:], y0=rows[:-1], size=0.5, count=current_index),
        Mark("vline", "ink", end, None, "the goal"),
    ]
    labels = [Label(format_result(start), "ink", start, rows[0])]
    for index, line in enumerate(lines[1 : current_index + 1], 1):
        before, after = proof.get_value(index - 1), proof.get_value(index)
        top, bottom = rows[index] + _HALF_BAR_HEIGHT, rows[index] - _HALF_BAR_HEIGHT
        term = chain.get_term(index)
        marks.append(Mark("shaded_rects", "ink", after, top, line.name, x0=before, y0=bottom, term=term))
        text = chain.format_slack(proof, index)
        if index < 0.6 * len(lines):
            labels.append(Label(text, "ink", np.maximum(before, after), rows[index], "right"))
        else:  # on the right, the label would cross the dashed line
            labels.append(Label(text, "ink", np.minimum(before, after), rows[index], "left"))
    marks.append(Mark("dots", "ink", rungs, rows, "value of the line", size=0.8, count=current_index + 1))
    labels.append(Label(f"goal {format_result(end)}", "ink", end, rows[0]))

    is_last = current_index == len(lines) - 1
    slacks = [0.0, *proof.ladder.slack.T.tolist()]
    ticks = [(float(row), line.name) for row, line in zip(rows, lines, strict=True)]
    return Chart(
        f"chain-of-{len(lines)}",
        "How much each line of the proof adds",
        chain.render_caption(proof, current_index),
        _build_value_axis(proof),
        Axis("", 0.5, len(lines) + 0.5, ticks=ticks),
        marks,
        labels,
        actions=render_navigation(
            {"step": str(lines[current_index - 1].step)} if current_index else {},
            {"chart": "2"} if is_last else {"step": str(lines[current_index + 1].step)},
        ),
        table=[("step", "value", "slack"), *zip([line.name for line in lines], rungs.T.tolist(), slacks, strict=True)],
    )


def _build_value_axis(proof: Proof) -> Axis:
    """The axis need not start at 0, since no bar does. Its end leaves room for a label."""
    rungs = proof.ladder.rungs
    low = min(proof.axis_start, float(rungs.min()))
    width = round_axis_limit(1.33 * max(float(rungs.max()) - low, 0.001))
    return Axis(f"bound on the winner’s {proof.subject}", low, low + width)
