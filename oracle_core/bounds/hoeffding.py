"""Hoeffding's bound: R* + ε + 2L·sqrt(log(2M/δ) / 2n)."""

import numpy as np

from ..validation import Numbers, unwrap_scalar
from .base import Bound, BoundParameters, build_bound, check_bound_parameters


def hoeffding_bound(
    n: Numbers, M: Numbers, delta: Numbers, epsilon: Numbers = 0, r_star: Numbers = 0, L: Numbers = 1
) -> Bound:
    """Bound the risk of an ε-approximate empirical minimizer, for any loss in [0, L].

    Parameters
    ----------
    n, M : int or array_like
        The numbers of observations and of candidates, from 1 to 10¹².
    delta : float or array_like
        The probability that the bound may fail, strictly between 0 and 1.
    epsilon : float or array_like
        How far above the smallest empirical risk the selected candidate's may lie.
    r_star : float or array_like
        The smallest true risk among the candidates, at most L.
    L : float or array_like
        The largest loss possible, from 1e-250 to 1e300.

    Returns
    -------
    Bound
        R* + ε + 2a, where a is `deviation_bound`.

    Examples
    --------
    >>> bound = hoeffding_bound(n=200, M=8, delta=0.05, epsilon=0.01)
    >>> round(bound.penalty, 4), round(bound.excess, 4)
    (0.2402, 0.2502)
    """
    parameters = check_bound_parameters(n, M, delta, L, r_star, epsilon)
    return build_bound(
        parameters.r_star,
        inflation=0.0,
        penalty=2 * _compute_deviation(parameters),
        optimization=parameters.epsilon,
        floor=parameters.epsilon,
    )


def deviation_bound(n: Numbers, M: Numbers, delta: Numbers, L: Numbers = 1) -> Numbers:
    """Return a such that, with probability 1 − δ, all M empirical risks are within a of their true risks.

    Parameters
    ----------
    n, M, delta, L
        As for `hoeffding_bound`.

    Returns
    -------
    float or ndarray
        a = L·sqrt(log(2M/δ) / 2n).

    Examples
    --------
    >>> round(deviation_bound(n=200, M=8, delta=0.05), 4)
    0.1201
    """
    return unwrap_scalar(_compute_deviation(check_bound_parameters(n, M, delta, L)))


def _compute_deviation(parameters: BoundParameters) -> Numbers:
    log_ratio = np.log(2 * parameters.M) - np.log(parameters.delta)  # 2M/δ itself can overflow
    return parameters.L * np.sqrt(log_ratio / 2 / parameters.n)
