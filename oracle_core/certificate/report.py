"""Formatting for reports: the user's units, confidence levels and model names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from typing import Any

from ..display import format_decimal, replace_control_characters
from ..validation import Numbers

_MAX_LISTED_NAMES = 10


@dataclass(frozen=True)
class Units:
    """The conversion from losses to the quantity that the user's table holds.

    Attributes
    ----------
    max_score : float or None
        If the table held scores, the highest possible one: score = `max_score` − loss.
    failure_loss : float or None
        If every result was right or wrong, the loss of a wrong one. Means are then percentages.

    Examples
    --------
    >>> units = Units(max_score=1, failure_loss=1)
    >>> units.name, units.format_mean(0.294), units.format_difference(-0.061)
    ('success rate', '70.60%', '6.10 percentage points')
    """

    max_score: float | None = None
    failure_loss: float | None = None

    @property
    def is_higher_better(self) -> bool:
        """Whether the user's quantity increases as the loss decreases."""
        return self.max_score is not None

    @property
    def name(self) -> str:
        """The name of a model's mean on the table."""
        if self.failure_loss is None:
            return "mean score" if self.is_higher_better else "mean loss"
        return "success rate" if self.is_higher_better else "error rate"

    @property
    def population_name(self) -> str:
        """The name of a model's mean in the population."""
        return self.name.replace("mean", "expected") if self.failure_loss is None else f"true {self.name}"

    def convert_mean(self, mean_loss: Numbers) -> Numbers:
        """Convert a mean loss, or an array of them, to a score or a percentage."""
        if self.failure_loss is None:
            return mean_loss if self.max_score is None else self.max_score - mean_loss
        percentage = 100 * mean_loss / self.failure_loss
        return 100 - percentage if self.is_higher_better else percentage

    def convert_difference(self, loss_difference: Numbers) -> Numbers:
        """Scale a difference of losses to percentage points, for rates. Positive still means worse."""
        return loss_difference if self.failure_loss is None else 100 * loss_difference / self.failure_loss

    def format_mean(self, mean_loss: float) -> str:
        """Format a mean loss in the user's units."""
        return self._format_quantity(self.convert_mean(mean_loss), "%")

    def format_difference(self, loss_difference: float) -> str:
        """Format the absolute value of a difference of losses in the user's units."""
        return self._format_quantity(abs(self.convert_difference(loss_difference)), " percentage points")

    def _format_quantity(self, value: float, rate_suffix: str) -> str:
        if self.failure_loss is None:
            return format_decimal(value)
        return (f"{value:#.3g}" if 0 < value < 1 else f"{value:.2f}") + rate_suffix


def format_confidence(delta: float) -> str:
    """Return a phrase such as "With 95% confidence (δ = 0.05)"."""
    with localcontext(prec=400):  # exact, so that a tiny δ does not round to 100%
        percentage = (100 - 100 * Decimal(repr(delta))).normalize()
    return f"With {percentage:f}% confidence (δ = {delta:.15g})"


def format_model_name(model: Any) -> str:
    """Return a model's name in quotation marks, or its index after the word "model"."""
    return f"“{model}”" if isinstance(model, str) else f"model {model}"


def format_model_names(models: Sequence[Any]) -> str:
    """Return a comma-separated list of the first `_MAX_LISTED_NAMES` models, and the number of the others."""
    names = ", ".join(map(format_model_name, models[:_MAX_LISTED_NAMES]))
    return names if len(models) <= _MAX_LISTED_NAMES else f"{names} and {len(models) - _MAX_LISTED_NAMES:,} more"


def join_sentences(sentences: Iterable[str]) -> str:
    """Join the non-empty `sentences`, replacing any control characters that came from the user's names."""
    return replace_control_characters(" ".join(filter(None, sentences)))
