"""Tail bounds for one candidate, the union bound over M, and the deviation at which it equals δ.

Every argument broadcasts. A bound on a probability is not clipped, so it may exceed 1.
"""

import numpy as np

from ..bounds.base import check_representable
from ..validation import (
    COUNT,
    LOSS_BOUND,
    NON_NEGATIVE,
    OPEN_UNIT_INTERVAL,
    Domain,
    Numbers,
    check_shapes,
    unwrap_scalar,
)

_TAIL_BOUND = Domain("a number from 0 to 2", 0, 2)


@np.errstate(over="ignore")  # an overflowing exponent correctly gives 0
def hoeffding_tail(n: Numbers, deviation: Numbers, L: Numbers = 1) -> Numbers:
    """Bound the probability that one fixed candidate's two risks differ by more than `deviation`.

    Parameters
    ----------
    n, deviation, L : float or array_like
        The sample size, the deviation a, and the largest loss possible.

    Returns
    -------
    float or ndarray
        2·exp(−2na²/L²). Its union over M candidates is δ at a = `deviation_bound(n, M, delta, L)`.

    Examples
    --------
    >>> round(hoeffding_tail(n=200, deviation=0.1), 4)
    0.0366
    """
    n, deviation, L = (
        COUNT.check_values("n", n),
        NON_NEGATIVE.check_values("deviation", deviation),
        LOSS_BOUND.check_values("L", L),
    )
    check_shapes(n=n, deviation=deviation, L=L)
    return unwrap_scalar(2 * np.exp(-2 * n * np.square(deviation / L)))


def union_bound(tail: Numbers, M: Numbers) -> Numbers:
    """Bound the probability that any of M events occurs, when each has probability at most `tail`.

    Parameters
    ----------
    tail, M : float or array_like
        One candidate's tail bound, and the number of candidates.

    Returns
    -------
    float or ndarray
        M × tail.

    Examples
    --------
    >>> union_bound(0.00625, M=8)
    0.05
    """
    tail, M = _TAIL_BOUND.check_values("tail", tail), COUNT.check_values("M", M)
    check_shapes(tail=tail, M=M)
    return M * tail


@np.errstate(over="ignore")
def bernstein_allowance(n: Numbers, t: Numbers, variance: Numbers, L: Numbers = 1) -> Numbers:
    """Return the amount by which a true mean exceeds the sample mean with probability at most e⁻ᵗ, on [−L, L].

    Parameters
    ----------
    n, t, variance, L : float or array_like
        The sample size, the exponent, one value's variance or a bound on it, and the largest loss possible.

    Returns
    -------
    float or ndarray
        sqrt(2·variance·t/n) + 2Lt/3n.

    Examples
    --------
    >>> round(bernstein_allowance(n=200, t=3, variance=0.65), 4)
    0.1496
    """
    n, t = COUNT.check_values("n", n), NON_NEGATIVE.check_values("t", t)
    variance, L = NON_NEGATIVE.check_values("variance", variance), LOSS_BOUND.check_values("L", L)
    check_shapes(n=n, t=t, variance=variance, L=L)
    q = t / n
    allowance = np.sqrt(2 * q) * np.sqrt(variance) + 2 * L * q / 3
    check_representable(np.isfinite(allowance))
    return unwrap_scalar(allowance)


@np.errstate(over="ignore", invalid="ignore")
def bernstein_tail(n: Numbers, deviation: Numbers, variance: Numbers, L: Numbers = 1) -> Numbers:
    """Bound the probability that one fixed candidate's true mean lies more than `deviation` above the sample's.

    Parameters
    ----------
    n, variance, L
        As for `bernstein_allowance`.
    deviation : float or array_like
        The allowance.

    Returns
    -------
    float or ndarray
        e⁻ᵗ, for the t whose `bernstein_allowance` is `deviation`.

    Examples
    --------
    >>> round(bernstein_tail(n=200, deviation=0.1495, variance=0.65), 3)
    0.05
    """
    n, deviation = COUNT.check_values("n", n), NON_NEGATIVE.check_values("deviation", deviation)
    variance, L = NON_NEGATIVE.check_values("variance", variance), LOSS_BOUND.check_values("L", L)
    check_shapes(n=n, deviation=deviation, variance=variance, L=L)
    # The allowance is a quadratic in sqrt(q). This form of its root neither cancels nor overflows.
    linear = np.sqrt(2 * variance)
    root_of_discriminant = np.hypot(linear, np.sqrt(8 * L / 3) * np.sqrt(deviation))
    root_of_q = np.where(deviation > 0, 2 * deviation / (linear + root_of_discriminant), 0.0)
    return unwrap_scalar(np.exp(-n * np.square(root_of_q)))


def bernstein_deviation(n: Numbers, M: Numbers, delta: Numbers, variance: Numbers, L: Numbers = 1) -> Numbers:
    """Return the deviation at which the union bound over M Bernstein tails equals δ.

    Parameters
    ----------
    n, variance, L
        As for `bernstein_allowance`.
    M, delta : float or array_like
        The number of candidates, and the probability that any of them exceeds the deviation.

    Returns
    -------
    float or ndarray
        The allowance at t = log(M/δ).

    Examples
    --------
    >>> round(bernstein_deviation(n=200, M=2, delta=0.05, variance=0.65), 4)
    0.1671
    """
    n, M, delta = (
        COUNT.check_values("n", n),
        COUNT.check_values("M", M),
        OPEN_UNIT_INTERVAL.check_values("delta", delta),
    )
    variance, L = NON_NEGATIVE.check_values("variance", variance), LOSS_BOUND.check_values("L", L)
    check_shapes(n=n, M=M, delta=delta, variance=variance, L=L)
    return bernstein_allowance(n, np.log(M) - np.log(delta), variance, L)
