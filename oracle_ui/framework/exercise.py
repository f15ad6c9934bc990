"""The questions and pitfalls at the foot of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .page import Preset


@dataclass(frozen=True)
class AnswerField:
    """A text box for a numeric answer. `label` and the hints are `format_html` templates."""

    label: str
    expected: float
    hints: dict[float, str] = field(default_factory=dict)  # by the wrong answer that a common mistake gives


@dataclass(frozen=True)
class Exercise:
    """`prompt` and `answer` are `format_html` templates."""

    path: str  # of the page that lists it
    prompt: str
    answer: str  # {value_1}, {value_2}, … are the expected values of `fields`
    fields: Sequence[AnswerField] = ()
    demonstration: Preset | None = None
