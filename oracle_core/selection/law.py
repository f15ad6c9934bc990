"""The exact distribution of the selected candidate's excess risk, for independent Bernoulli losses."""

from dataclasses import dataclass

import numpy as np

from ..display import DisplayMixin
from ..experiment import CONSTANT_RISKS, check_experiment
from ..law_batch import EXCESS_ROUNDING_FACTOR, constant_predictors_laws, excess_laws, mean_smallest_risks
from ..validation import NON_NEGATIVE, UNIT_INTERVAL, Array, Numbers, unwrap_scalar


@dataclass(frozen=True, eq=False, repr=False)
class Law(DisplayMixin):
    """A distribution of the excess risk.

    Attributes
    ----------
    excess : array
        The distinct values, ascending.
    probability : array
        The probability of each.

    Examples
    --------
    >>> law = Law(np.array([0, 0.5]), np.array([0.75, 0.25]))
    >>> law.mean, law.exceeds(0), law.quantile(0.9)
    (0.125, 0.25, 0.5)
    """

    excess: Array
    probability: Array

    @property
    def mean(self) -> float:
        """The expected excess."""
        return float(self.excess @ self.probability)

    def exceeds(self, level: Numbers) -> Numbers:
        """Return P(excess > `level`) for a scalar or an array. `exceeds(0)` is the probability of a selection error."""
        is_above = self.excess > np.expand_dims(NON_NEGATIVE.check_values("level", level), -1) * EXCESS_ROUNDING_FACTOR
        return unwrap_scalar(np.minimum(is_above @ self.probability, 1))

    def quantile(self, p: Numbers) -> Numbers:
        """Return the smallest x in the support with P(excess ≤ x) ≥ `p`, for a scalar or an array."""
        is_possible = self.probability > 0
        cdf = np.cumsum(self.probability[is_possible])
        index = np.searchsorted(cdf, UNIT_INTERVAL.check_values("p", p) * cdf[-1] * (1 - 1e-13))
        return unwrap_scalar(self.excess[is_possible][index])


def build_law(risks: Array, selected_indices: Array, weights: Array) -> Law:
    """Build the distribution that gives each of `selected_indices`, an index into `risks`, its weight."""
    levels, level_indices = np.unique(risks, return_inverse=True)
    return Law(levels - levels[0], np.bincount(level_indices[selected_indices], weights, len(levels)) / weights.sum())


def excess_law(risks: Numbers, n: int, epsilon: float = 0) -> Law:
    """Compute the exact distribution of the excess when the worst candidate within ε is selected.

    Each probability has an absolute error below 1e-12.

    Parameters
    ----------
    risks : list of float
        The candidates' true risks, from 0 to 1, with at most 1,000 distinct values. Losses are independent, 0 or 1.
    n : int
        The sample size, up to 10⁶.
    epsilon : float, default 0
        The optimization tolerance.

    Examples
    --------
    >>> excess_law([0.30, 0.34, 0.50], n=20).probability.round(4).tolist()
    [0.5141, 0.4248, 0.061]
    """
    laws = excess_laws(*check_experiment(risks, n, epsilon))
    return Law(laws.excess, laws.probability)


def constant_predictors_law(n: int, epsilon: float = 0) -> Law:
    """Compute the exact distribution for the predictors 0, 1/2 and 1, which share one fair 0/1 response.

    If K responses are 1, the squared losses sum to K, n/4 and n − K, so selection errs when K or n − K is at most
    n(1/4 + ε).

    Parameters
    ----------
    n : int
        The sample size, up to 10⁶.
    epsilon : float, default 0
        The optimization tolerance.

    Examples
    --------
    >>> f"{constant_predictors_law(n=100).exceeds(0):.3e}"
    '5.636e-07'
    """
    _, n, epsilon = check_experiment(CONSTANT_RISKS, n, epsilon)
    laws = constant_predictors_laws(n, epsilon)
    return Law(laws.excess, laws.probability)


def mean_smallest_risk(risks: Numbers, n: int) -> float:
    """Compute the expected minimum empirical risk, to about 1e-13. It is at most R* (the winner's curse).

    Parameters
    ----------
    risks : list of float
        The candidates' true risks, as for `excess_law`.
    n : int
        The sample size, up to 10⁶.

    Returns
    -------
    float

    Examples
    --------
    >>> round(mean_smallest_risk([0.5] * 8, n=200), 7)
    0.4497144
    """
    risks, n, _ = check_experiment(risks, n)
    return mean_smallest_risks(risks, n).item()
