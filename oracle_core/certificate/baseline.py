"""Simultaneous confidence intervals for each model's difference from a baseline."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..display import DisplayMixin
from ..validation import OPEN_UNIT_INTERVAL, Array, Numbers, Refusal
from .confidence_bounds import compute_log_threshold
from .loss_table import LossTable
from .report import Units, format_confidence, format_model_name, join_sentences

if TYPE_CHECKING:
    from pandas import DataFrame

_MAX_DESCRIBED_MODELS = 20


@dataclass(frozen=True, eq=False, repr=False)
class BaselineComparison(DisplayMixin):
    """Each model's risk minus the baseline's. Negative is better; the baseline's own entries are 0.

    Attributes
    ----------
    baseline, names
        The baseline, and every model in column order: names if the table has them, otherwise indices.
    difference, lower, upper : ndarray
        The difference of mean losses, and its interval. All intervals hold together with probability 1 − `delta`.
    """

    baseline: Any
    names: list[Any]
    difference: Array
    lower: Array
    upper: Array
    delta: float
    _table: LossTable
    _baseline_index: int

    @property
    def units(self) -> Units:
        """The conversion from losses to the user's units."""
        return self._table.units

    def describe_model(self, model: Hashable) -> str:
        """Return one sentence, in the user's units, that compares `model` (a name or an index) with the baseline."""
        return self._describe_index(self._table.find_index("model", model))

    def format_summary(self) -> str:
        """Return a paragraph for a report: the table, the models from best to worst, and the assumptions."""
        table = self._table
        indices = [index for index in np.argsort(self.difference, kind="stable") if index != self._baseline_index]
        omitted_count = len(indices) - _MAX_DESCRIBED_MODELS
        baseline_mean = self.units.format_mean(table.empirical[self._baseline_index])
        return join_sentences(
            [
                *table.describe_evaluation(),
                f"The {self.units.name} of the baseline, {format_model_name(self.baseline)}, was {baseline_mean}.",
                f"{format_confidence(self.delta)}, all of these statements hold together.",
                *map(self._describe_index, indices[:_MAX_DESCRIBED_MODELS]),
                f"The other {omitted_count:,} did no better on this table." if omitted_count > 0 else "",
                table.describe_assumptions("the baseline, n and L"),
            ]
        )

    def to_frame(self) -> "DataFrame":
        """Return `difference`, `lower` and `upper` with one row per model, the lowest difference first."""
        import pandas

        index = pandas.Index(self.names, name="model", tupleize_cols=False)
        frame = pandas.DataFrame({"difference": self.difference, "lower": self.lower, "upper": self.upper}, index)
        return frame.sort_values("difference", kind="stable")

    def _describe_index(self, index: int) -> str:
        name, baseline = format_model_name(self.names[index]), format_model_name(self.baseline)
        lower, upper = (self.units.format_difference(end[index]) for end in (self.lower, self.upper))
        if index == self._baseline_index:
            verdict = "is the baseline"
        elif self.upper[index] < 0:
            verdict = f"is at least {upper} better than {baseline}"
        elif self.lower[index] > 0:
            verdict = f"is at least {lower} worse than {baseline}"
        else:
            verdict = f"may be up to {lower} better than {baseline}, or up to {upper} worse"
        return join_sentences([name[0].upper() + name[1:], f"{verdict}."])


def compute_baseline_comparisons(
    losses: Any, baseline: Hashable, deltas: Numbers, L: float | None = None, model_mask: Array | bool = True
) -> list[BaselineComparison]:
    """Compute the intervals of `compare_to_baseline` at each of `deltas`, without pandas.

    The models outside `model_mask` are skipped, and get the interval from −∞ to ∞.

    Examples
    --------
    >>> compute_baseline_comparisons([[0, 0], [1, 0], [1, 1], [0, 0]] * 50, 0, [0.05])[0].describe_model(1)
    'Model 1 is at least 17.36 percentage points better than model 0.'
    """
    deltas = OPEN_UNIT_INTERVAL.check_vector("deltas", deltas)
    table = LossTable(losses, L)
    index = table.find_index("baseline", baseline)
    if table.M == 1:
        raise Refusal("losses must have a column besides the baseline, but has only one column.")
    levels = compute_log_threshold(2 * (table.M - 1), deltas) / table.n
    lower, upper = (-sign * table.bound_differences(index, levels, model_mask, sign) for sign in (1, -1))
    lower[np.isinf(lower)], upper[np.isinf(upper)] = -np.inf, np.inf
    lower[index] = upper[index] = 0
    names, difference = list(table.names), table.empirical - table.empirical[index]
    return [
        BaselineComparison(names[index], names, difference, lower[:, k], upper[:, k], delta, table, index)
        for k, delta in enumerate(deltas.tolist())
    ]


def compare_to_baseline(losses: Any, baseline: Hashable, delta: float = 0.05, L: float | None = None) -> "DataFrame":
    """Bound each model's risk minus that of a baseline chosen before the losses were seen.

    Parameters
    ----------
    losses, L
        As for `certify`.
    baseline : name or index
        The model to compare with.
    delta : float
        The probability that any of the intervals is wrong. It is separate from a certificate's δ.

    Returns
    -------
    DataFrame
        One row per model, best first, with the `difference` of mean losses and its `lower` and `upper` limits.
        Negative is better. The baseline's row is 0.

    Examples
    --------
    >>> compare_to_baseline([[0, 0], [1, 0], [1, 1], [0, 0]] * 50, baseline=0).loc[1].round(4).to_dict()
    {'difference': -0.25, 'lower': -0.3386, 'upper': -0.1736}
    """
    delta = OPEN_UNIT_INTERVAL.check_scalar("delta", delta)
    return compute_baseline_comparisons(losses, baseline, [delta], L)[0].to_frame()
