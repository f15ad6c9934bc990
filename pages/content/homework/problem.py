"""The type of a homework problem."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oracle_ui.framework.parameters import Values

from .variants import choose_number

RELATIVE_TOLERANCE = 0.005  # three correctly rounded significant digits are always within it


@dataclass(frozen=True)
class Solution:
    """A problem's results for one variant."""

    answer: float
    mistakes: Sequence[tuple[float, str]]  # each wrong answer with its hint, a `format_html` template
    link_values: Values  # for the page that demonstrates the problem
    intermediate: float = 0  # `#step` in the worked solution


@dataclass(frozen=True, kw_only=True)
class Problem:
    """`key` and `options` are a stored format: to change them, add a problem with a new key.

    `prompt` and `steps` are `format_html` templates over the numbers; `steps` also get `step` and `answer`.
    """

    key: str  # the link parameter that includes it in an assignment
    title: str
    path: str  # of the page that demonstrates it
    options: dict[str, Sequence[float]]  # the values that each number can take
    prompt: str
    steps: Sequence[str]
    solve: Callable[..., Solution]  # gets the numbers as keyword arguments
    is_integer: bool = False
    link_note: str = ""  # a `format_html` template that says how the page differs from the problem

    def draw_numbers(self, variant: int) -> dict[str, float]:
        return {name: choose_number(options, variant, self.key, name) for name, options in self.options.items()}

    def is_match(self, value: float, expected: float) -> bool:
        return math.isclose(value, expected, rel_tol=1e-12 if self.is_integer else RELATIVE_TOLERANCE)
