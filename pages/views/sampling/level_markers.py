"""Labelled vertical lines, for comparing several levels of the excess on one axis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oracle_core.validation import Numbers
from oracle_ui.framework.chart import Label, Mark, MarkStyle
from oracle_ui.framework.number_format import format_result

EXCESS_AXIS_TITLE = "the winner’s excess R − R*"


@dataclass(frozen=True)
class ExcessLevel:
    name: str
    color: str
    excess: Numbers
    is_observed: bool = False  # its line is solid; a bound's is dashed


def build_level_markers(levels: Sequence[ExcessLevel], top: float, step: float) -> tuple[list[Mark], list[Label]]:
    """Return a line and a label for each of `levels`.

    The leftmost line reaches y = `top` and each next one is `step` shorter, so a label crosses no line to its right.
    """
    excesses = np.broadcast_arrays(*(level.excess for level in levels))
    heights = top - step * np.argsort(np.argsort(excesses, axis=0, kind="stable"), axis=0).astype(float)
    marks, labels = [], []
    for level, height in zip(levels, heights, strict=True):
        style: MarkStyle = "segments" if level.is_observed else "vline"
        marks.append(Mark(style, level.color, level.excess, height + step / 4, level.name, y0=0, size=1.1))
        labels.append(Label(f"{level.name} {format_result(level.excess)}", level.color, level.excess, height))
    return marks, labels
