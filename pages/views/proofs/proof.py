"""The description of a proof: its lines, their values on one sample, and the tail bound that it rests on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oracle_core.proofs import Ladder
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.html import Html, render_math
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame
from pages.theorems import formula

# The symbol of each placeholder in the proofs' templates (see theorems/formula.py).
_SYMBOLS = formula.SYMBOLS | {
    "winner_risk": r"R(\hat g)",
    "winner_score": r"R_n(\hat g)",
    "min_score": r"\min R_n",
    "oracle_score": "R_n(g^*)",
    "excess": r"\Delta",
    "difference": "D_n",
    "variance": "V",
    "q_single": "q_1",
}


@dataclass(frozen=True)
class Line:
    """One inequality of the chain. `reason` is a `format_html` template."""

    step: int  # its value in a link. Released links rely on it, so a new line takes a new value.
    number: str  # as displayed
    name: str  # on the chart's axis
    template: str  # its right side
    reason: str  # why it holds; may use `Proof.reason_fields`
    slider_keys: tuple[str, ...] = ()  # highlighted together with it
    failure: str = ""  # why it can be below the previous line, if it can
    reading: str = ""  # `template` in words, as a template like `reason`


@dataclass(frozen=True)
class TailStep:
    title: Html
    prefix: str  # the LaTeX before `template`
    template: str
    value: Numbers


@dataclass(frozen=True)
class TailBound:
    """One model's tail bound, its union over M, and the deviation at which that union equals δ."""

    steps: tuple[TailStep, ...]
    claim: Html  # completes "at least 9 times in 10, …"
    conclusion: Html
    compute_probability: Callable[[Numbers], Numbers]  # that one model exceeds this deviation
    compute_deviation: Callable[[Numbers], Numbers]  # at which the union has this probability
    observed_deviation: Numbers


@dataclass(frozen=True)
class Proof:
    """A proof evaluated on one sample, or on one for each slider frame."""

    lines: tuple[Line, ...]
    ladder: Ladder  # has a rung for each line
    numbers: Values  # for each placeholder in the templates
    reason_fields: dict[str, str]
    idea: str  # one sentence, as a `format_html` template
    legend: Html  # defines the symbols
    subject: str  # the chain's left side, in words
    axis_start: float  # the left side's value if the oracle wins
    tail: TailBound
    list_quantities: Callable[[], list[Html]]  # how each symbol's value is computed; for one sample only

    def find_line_index(self, step: int) -> int:
        """Return the index of the line with this `step`, or of the last line."""
        return next((index for index, line in enumerate(self.lines) if line.step == step), len(self.lines) - 1)

    def get_value(self, index: int) -> Numbers:
        return _get_column(self.ladder.rungs, index)

    def get_slack(self, index: int) -> Numbers:
        """Return line `index` minus the previous line. `index` must be at least 1."""
        return _get_column(self.ladder.slack, index - 1)


def render_symbols(template: str, display: bool = False) -> Html:
    return render_math(formula.substitute_symbols(template, _SYMBOLS), display)


def render_evaluation(template: str, numbers: Values, value: Numbers) -> Html:
    """Return `template` with `numbers` in it, and its `value`."""
    result = render_math("{} = #value", value=format_result(value))
    return formula.render_numbers(template, numbers, display=False) + result


def render_definition(name: str, template: str, numbers: Values) -> Html:
    """Return the definition of the quantity `name`: in symbols, with `numbers`, and its value."""
    symbols = render_symbols(f"#{name} = {template}")
    return symbols + formula.render_numbers(f"{{}} = {template} = #{name}", numbers, display=False)


def format_model_name(index: Numbers) -> str:
    """Return a model's name as in the table of losses."""
    return format_per_frame(lambda position: f"g{position + 1}", index)


def _get_column(rows: Array, index: int) -> Numbers:
    """Return a number if `rows` is one row, and a column if it has a row for each frame."""
    return float(rows[index]) if np.ndim(rows) == 1 else rows[:, index, None]
