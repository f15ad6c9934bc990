"""The lower bound for hard selection, of order 1/√n, and the upper bound for Q-aggregation, of order 1/n."""

import math
from statistics import NormalDist

import numpy as np

from ..bounds.base import Bound, build_bound, check_bound_parameters
from ..numerics import binomial
from ..numerics.newton import find_decreasing_roots
from ..validation import Array, Numbers, unwrap_scalar

_PENALTY_CONSTANT = 5  # 4 from the variance term of Bernstein's inequality, and 1 from its range term


def compute_selection_lower_bound(n: Numbers, delta: Numbers, L: Numbers = 1) -> Numbers:
    """Compute the excess below which no rule that returns one of the candidates can give a guarantee at level δ.

    Let Y = ±B with probabilities (1 ± g)/2 or the reverse, and let the candidates be the constants ±B, whose risks
    differ by L·g. On one of the two distributions, every rule errs at least as often as the majority vote with fair
    ties. The result is L·g for the g at which that vote errs with probability δ.

    Parameters
    ----------
    n : int or array_like
        The number of observations, from 1 to 10¹².
    delta : float or array_like
        The failure probability, strictly between 0 and 1.
    L : float or array_like
        The largest squared loss possible, 4B².

    Returns
    -------
    float or ndarray
        About L·z/√n, where z is the normal quantile at 1 − δ. It is 0 for δ ≥ 1/2.

    Examples
    --------
    >>> round(compute_selection_lower_bound(n=500, delta=0.05), 8)
    0.07349732
    """
    setting = check_bound_parameters(n, 2, delta, L)
    n, delta = np.broadcast_arrays(setting.n, setting.delta)
    gaps = np.zeros(n.shape)
    has_root = delta < 0.5
    gaps[has_root] = _solve_majority_gap(np.ceil(n[has_root] / 2), delta[has_root])
    return unwrap_scalar(setting.L * gaps)


def _solve_majority_gap(majority: Array, delta: Array) -> Array:
    """Solve P(S ≥ majority) = δ for g, where S ~ Binomial(2·majority − 1, (1 − g)/2).

    An even n with fair ties has the error probability of n − 1, so only odd sizes are needed.
    """
    vote_count = 2 * majority - 1

    def compute_residual(indices: Array, gap: Array) -> tuple[Array, Array]:
        count, size, error_rate = majority[indices], vote_count[indices], np.maximum((1 - gap) / 2, 1e-17)
        probability = np.maximum(binomial.compute_upper_tail(count, size, error_rate), math.ulp(0))
        slope = -count * binomial.compute_pmf(count, size, error_rate) / (2 * error_rate)
        return np.log(probability) - np.log(delta[indices]), slope / probability

    z = np.array([NormalDist().inv_cdf(level) for level in delta.tolist()])
    return find_decreasing_roots(
        compute_residual, np.sqrt(-np.expm1(-(z**2) / (vote_count + 0.5))), np.ones(len(delta))
    )


@np.errstate(over="ignore")  # an overflowed total is refused
def compute_aggregation_bound(
    n: Numbers, M: Numbers, delta: Numbers, L: Numbers, r_star: Numbers = 0, epsilon: Numbers = 0
) -> Bound:
    """Bound the risk of a mixture of the candidates by R* + ε + 5L·log(M²/δ)/n, with an oracle factor of exactly 1.

    The bound is for squared loss, with responses and predictions in [−B, B]. It holds for all weights at once.

    Parameters
    ----------
    n, M : int or array_like
        The numbers of observations and of candidates, from 1 to 10¹².
    delta : float or array_like
        The failure probability, strictly between 0 and 1.
    L : float or array_like
        The largest squared loss possible, 4B².
    r_star : float or array_like
        The smallest true risk among the candidates, at most L.
    epsilon : float or array_like
        The mixture's Frank–Wolfe duality gap, `Aggregate.duality_gap`.

    Examples
    --------
    >>> bound = compute_aggregation_bound(n=500, M=5, delta=0.1, L=1, r_star=0.05)
    >>> bound.oracle_factor, round(bound.excess, 8)
    (1.0, 0.05521461)
    """
    setting = check_bound_parameters(n, M, delta, L, r_star, epsilon)
    log_ratio = 2 * np.log(setting.M) - np.log(setting.delta)  # M²/δ itself can overflow
    penalty = _PENALTY_CONSTANT * setting.L * log_ratio / setting.n
    return build_bound(
        setting.r_star, inflation=0.0, penalty=penalty, optimization=setting.epsilon, floor=setting.epsilon
    )
