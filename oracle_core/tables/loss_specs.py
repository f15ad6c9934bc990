"""What a table's cells are, and the loss that follows. L comes from the caller or the loss, never from the data."""

import math
from typing import Any

import numpy as np

from ..validation import POSITIVE, Array, Domain, Refusal

# Each loss's name, and the arguments that it takes besides `truth`.
_LOSSES = {
    "error": ("the 0/1 error", ()),
    "brier": ("the Brier score", ("positive",)),
    "log": ("the log loss", ("cap", "positive")),
    "absolute": ("the absolute error", ("low", "high", "cap")),
    "squared": ("the squared error", ("low", "high", "cap")),
}
LOSS_NAMES = {loss: name for loss, (name, _) in _LOSSES.items()}
LOSS_ARGUMENTS: dict[str, tuple[str, ...]] = {loss: arguments for loss, (_, arguments) in _LOSSES.items()}
PROBABILITY_LOSSES = ("brier", "log")
_RANGE_END = Domain("a number from −1e150 to 1e150", -1e150, 1e150)  # so that a squared range is finite
Limit = float | None  # None if the caller states none


class LossValues:
    """The cells are losses, from 0 up to `L` if that is given."""

    def __init__(self, L: Limit = None) -> None:
        self.L = None if L is None else POSITIVE.check_scalar("L", L)
        self.kind, self.range, self.description = "losses", (0.0, self.L or math.inf), None


class Scores:
    """The cells are scores from `low` to `high`, and higher is better."""

    def __init__(self, low: float = 0, high: float = 1) -> None:
        low, high = self.range = _check_range(low, high)
        self.kind, self.L, self.description = "scores", high - low, f"the score's shortfall from {high:.15g}"


class Predictions:
    """The cells are predictions of the column `truth`, to be scored by `loss`."""

    def __init__(
        self, truth: str, loss: str, low: Limit = None, high: Limit = None, cap: Limit = None, positive: Any = None
    ) -> None:
        if not isinstance(truth, str):
            raise Refusal(f"truth must be a column's name, not {truth!r:.60}.")
        if not isinstance(loss, str) or loss not in LOSS_NAMES:
            raise Refusal(f"loss must be one of {list(LOSS_NAMES)}, not {loss!r:.60}.")
        for argument, value in {"low": low, "high": high, "cap": cap, "positive": positive}.items():
            if value is not None and argument not in LOSS_ARGUMENTS[loss]:
                raise Refusal(f"{argument} does not apply to {LOSS_NAMES[loss]}.")
        self.truth, self.loss, self.kind, self.positive = truth, loss, loss, positive
        self.cap = None if cap is None else POSITIVE.check_scalar("cap", cap)
        low, high = (-math.inf, math.inf) if low is None and high is None else _check_range(low, high)
        self.range = (0.0, 1.0) if loss in PROBABILITY_LOSSES else (low, high)
        bound = {"log": math.inf, "absolute": high - low, "squared": (high - low) ** 2}.get(loss, 1.0)
        if bound == math.inf and self.cap is None:
            required = "a cap" if loss == "log" else "a range for the values (low and high) or a cap"
            raise Refusal(f"There is no limit to {LOSS_NAMES[loss]}, so state {required}, as known beforehand.")
        self.L = POSITIVE.check_scalar("The largest loss", min(bound, self.cap or math.inf))
        self.description = LOSS_NAMES[loss] if self.cap is None else f"{LOSS_NAMES[loss]} capped at {self.cap:.15g}"


# Its `kind` is "losses", "scores" or a key of `LOSS_NAMES`. The checks take a kind, or None while it is unknown.
Meaning = LossValues | Scores | Predictions


@np.errstate(divide="ignore", over="ignore")  # only a capped loss can be infinite
def compute_losses(meaning: Meaning, values: Array, truth: Any) -> Array:
    """Return the uncapped losses of the numbers `values`. For probabilities, `truth` is 0 or 1."""
    if meaning.kind in ("losses", "scores"):
        return meaning.range[1] - values if meaning.kind == "scores" else values
    if meaning.kind == "log":
        return np.abs(np.where(truth == 1, np.log(values), np.log1p(-values))) + 0 * truth  # keeps a NaN
    return np.abs(values - truth) if meaning.kind == "absolute" else np.square(values - truth)


def _check_range(low: Limit, high: Limit) -> tuple[float, float]:
    low, high = _RANGE_END.check_scalar("low", low), _RANGE_END.check_scalar("high", high)
    if low >= high:
        raise Refusal(f"low must be below high, but they are {low:.15g} and {high:.15g}.")
    return low, high
