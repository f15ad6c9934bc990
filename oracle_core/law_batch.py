"""The exact distribution of the excess for a batch of experiments. See `experiment` for the shapes."""

from dataclasses import dataclass

import numpy as np

from .display import DisplayMixin
from .experiment import CONSTANT_RISKS, ExperimentBatch, compute_slack_count
from .numerics import binomial
from .selection.distribution_sums import RiskLevels, compute_exceedance_probabilities, compute_mean_min_count
from .validation import NON_NEGATIVE, UNIT_INTERVAL, Array, Numbers

EXCESS_ROUNDING_FACTOR = 1 + 1e-9  # 0.34 − 0.3 > 0.04 in floating point


@dataclass(frozen=True, eq=False, repr=False)
class Laws(DisplayMixin):
    """One distribution of the excess risk per frame. A scalar result per frame has shape (F, 1), or (1,).

    Attributes
    ----------
    excess : array of shape (F, K) or (K,)
        Each frame's distinct values, ascending. A frame with fewer than K is padded with NaN.
    probability : array of the same shape
        Their probabilities, and 0 in the padding.

    Examples
    --------
    >>> laws = excess_laws([0.30, 0.34, 0.50], n=[[20], [200]])
    >>> laws.exceeds(0).round(3).tolist()
    [[0.486], [0.21]]
    >>> laws.upper_quantile(0.05).round(2).tolist()
    [[0.2], [0.04]]
    """

    excess: Array
    probability: Array

    @property
    def mean(self) -> Array:
        """The expected excess."""
        return np.nansum(self.excess * self.probability, axis=-1, keepdims=True)

    @property
    def largest(self) -> Array:
        """The excess of the worst candidate."""
        return np.nanmax(self.excess, axis=-1, keepdims=True)

    def exceeds(self, level: Numbers) -> Array:
        """Return P(excess > `level`) for a scalar or a column. `exceeds(0)` is the probability of a selection error."""
        is_above = self.excess > NON_NEGATIVE.check_values("level", level) * EXCESS_ROUNDING_FACTOR
        return np.minimum(np.where(is_above, self.probability, 0).sum(axis=-1, keepdims=True), 1)

    def upper_quantile(self, delta: Numbers) -> Array:
        """Return the smallest excess that is exceeded with probability at most `delta`, a scalar or a column."""
        upper_tail = np.cumsum(self.probability[..., ::-1], axis=-1)[..., ::-1]
        exceedance = np.zeros(upper_tail.shape)
        exceedance[..., :-1] = upper_tail[..., 1:]
        # The tolerance covers rounding at the hardest gap, where the exceedance probability equals δ.
        is_within_delta = exceedance <= UNIT_INTERVAL.check_values("delta", delta) * (1 + 1e-6)
        return np.nanmin(np.where(is_within_delta, self.excess, np.nan), axis=-1, keepdims=True)


def excess_laws(risks: Numbers, n: Numbers, epsilon: Numbers = 0) -> Laws:
    """Compute `excess_law` for every frame of a batch.

    Parameters
    ----------
    risks : array of shape (M,) or (F, M)
    n, epsilon : number or column

    Examples
    --------
    >>> excess_laws([0.30, 0.34, 0.50], n=20, epsilon=[[0], [0.1]]).probability.round(3).tolist()
    [[0.514, 0.425, 0.061], [0.248, 0.549, 0.204]]
    """
    batch = ExperimentBatch.from_arguments(risks, n, epsilon)
    levels = RiskLevels.from_risks(batch.risks)
    exceedance = compute_exceedance_probabilities(levels, batch.n, compute_slack_count(batch.n, batch.epsilon))
    is_level = levels.multiplicities > 0
    probability = np.where(is_level, np.maximum(-np.diff(exceedance, axis=1, prepend=1), 0), 0)
    excess = np.where(is_level, levels.risks - levels.risks[:, :1], np.nan)
    return Laws(batch.restore_shape(excess), batch.restore_shape(probability))


def constant_predictors_laws(n: Numbers, epsilon: Numbers = 0) -> Laws:
    """Compute `constant_predictors_law` for every frame of a batch.

    Parameters
    ----------
    n, epsilon : number or column

    Examples
    --------
    >>> constant_predictors_laws(n=[[2], [4]]).exceeds(0).round(3).tolist()
    [[0.5], [0.625]]
    """
    batch = ExperimentBatch.from_arguments(CONSTANT_RISKS, n, epsilon)
    # The predictor 1/2 has empirical risk 1/4. Either other one is admissible if its loss count is at most `limit`.
    limit = compute_slack_count(batch.n, 0.25 + batch.epsilon)
    is_always_wrong = 2 * limit + 1 >= batch.n
    error_probability = np.where(is_always_wrong, 1, 2 * binomial.compute_cdf(limit, batch.n, 0.5))
    probability = batch.restore_shape(np.stack([1 - error_probability, error_probability], axis=-1))
    return Laws(np.full(probability.shape, [0, 0.25]), probability)


def mean_smallest_risks(risks: Numbers, n: Numbers) -> Array:
    """Compute `mean_smallest_risk` for every frame of a batch.

    Parameters
    ----------
    risks : array of shape (M,) or (F, M)
    n : number or column

    Returns
    -------
    array of shape (1,) or (F, 1)

    Examples
    --------
    >>> mean_smallest_risks([0.5] * 8, n=[[1], [200]]).round(4).tolist()
    [[0.0039], [0.4497]]
    """
    batch = ExperimentBatch.from_arguments(risks, n)
    mean = compute_mean_min_count(RiskLevels.from_risks(batch.risks), batch.n) / batch.n
    return batch.restore_shape(mean[:, None])
