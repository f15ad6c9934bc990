"""Solve a bound for n, M or ε by searching its forward formula, so that every result meets the target.

The excess is monotone in each parameter. Unless η is tuned, 1/n, log M and ε are each at most quadratic in the
excess, so three evaluations give an estimate that the search usually confirms in one iteration.
"""

from dataclasses import dataclass

import numpy as np

from ..display import DisplayMixin
from ..numerics.monotone_search import LINEAR, LOGARITHMIC, RECIPROCAL, estimate_root, find_last_true
from ..validation import MAX_COUNT, Array, Numbers, unwrap_scalar
from .hoeffding import hoeffding_bound
from .inverse_problem import BoundFunction, InverseProblem
from .squared_error import squared_error_bound

_EPSILON_STEPS = 2.0**40  # resolution of the search for ε


def required_n(bound: BoundFunction, excess: Numbers, *, otherwise: float | None = None, **rest: Numbers) -> Numbers:
    """Return the smallest n at which a bound's excess is at most a target.

    Parameters
    ----------
    bound : function
        `hoeffding_bound`, `squared_error_bound`, or another that returns a `Bound`.
    excess : float or array_like
        The target, above 0.
    otherwise : float, optional
        The value to return where the target is unreachable.
    **rest
        The bound's other arguments. They broadcast with `excess`.

    Returns
    -------
    int or ndarray
        This n meets the target, and n − 1 does not.

    Raises
    ------
    UnreachableTarget
        If a target is unreachable and `otherwise` is None. The message states the floor.

    Examples
    --------
    >>> required_n(hoeffding_bound, excess=0.05, M=8, delta=0.05, epsilon=0.01)
    7211
    """
    problem = InverseProblem(bound, "n", MAX_COUNT, excess, otherwise, rest)
    guess = estimate_root(problem.compute_excess, problem.target, (MAX_COUNT, 2, 1), RECIPROCAL)
    last_too_small = find_last_true(problem.misses_target, 1, MAX_COUNT, guess)
    return problem.apply_fallback(_convert_to_int64(last_too_small + 1))


def allowed_M(bound: BoundFunction, excess: Numbers, *, otherwise: float | None = None, **rest: Numbers) -> Numbers:
    """Return the largest M at which a bound's excess is at most a target.

    Parameters
    ----------
    bound, excess, otherwise, **rest
        As for `required_n`.

    Returns
    -------
    int or ndarray
        This M meets the target, and M + 1 does not; 10¹² means at least that many.

    Examples
    --------
    >>> allowed_M(hoeffding_bound, excess=0.12, n=1000, delta=0.1, epsilon=0.005)
    37
    """
    problem = InverseProblem(bound, "M", 1, excess, otherwise, rest)
    guess = estimate_root(problem.compute_excess, problem.target, (1, 10**6, MAX_COUNT), LOGARITHMIC)
    return problem.apply_fallback(_convert_to_int64(find_last_true(problem.meets_target, 1, MAX_COUNT, guess)))


def allowed_epsilon(
    bound: BoundFunction, excess: Numbers, *, otherwise: float | None = None, **rest: Numbers
) -> Numbers:
    """Return the largest ε at which a bound's excess is at most a target.

    Parameters
    ----------
    bound, excess, otherwise, **rest
        As for `required_n`.

    Returns
    -------
    float or ndarray
        Rounded down, so that it meets the target.

    Examples
    --------
    >>> round(allowed_epsilon(hoeffding_bound, excess=0.12, n=1000, M=4, delta=0.1), 6)
    0.026383
    """
    problem = InverseProblem(bound, "epsilon", 0, excess, otherwise, rest)
    # The excess grows at least as fast as ε, so the solution is at most the margin at ε = 0.
    margin = np.maximum(problem.target - problem.optimal_bound.excess, 0)
    step = margin / _EPSILON_STEPS

    def compute_excess_at_step(steps: Array) -> Array:
        return problem.compute_excess(steps * step)

    def meets_target_at_step(steps: Array) -> Array:
        return problem.meets_target(steps * step)

    guess = estimate_root(compute_excess_at_step, problem.target, (0, _EPSILON_STEPS / 2, _EPSILON_STEPS), LINEAR)
    return problem.apply_fallback(find_last_true(meets_target_at_step, 0, _EPSILON_STEPS, guess) * step)


@dataclass(frozen=True, repr=False)
class Crossings(DisplayMixin):
    """The squared-error bound is the tighter one for n from `first` to `last`. Both are 0 if it never is."""

    first: Numbers
    last: Numbers  # capped at 10¹²


def crossings(
    M: Numbers,
    delta: Numbers,
    eta: Numbers | None,
    L: Numbers,
    r_star: Numbers,
    epsilon: Numbers = 0,
    sharp: bool = False,
) -> Crossings:
    """Find the range of n in which the squared-error bound is below Hoeffding's, at equal L, ε and R*.

    Parameters
    ----------
    M, delta, eta, L, r_star, epsilon, sharp
        As for `squared_error_bound`.

    Examples
    --------
    >>> crossings(M=5, delta=0.1, eta=0.25, L=1, r_star=0.05)
    Crossings(first=80, last=6749)
    """

    def is_tighter(n: Numbers) -> Array:
        squared_error = squared_error_bound(n, M, delta, eta, L, r_star, epsilon, sharp)
        hoeffding = hoeffding_bound(n, M, delta, epsilon, r_star, L)
        return np.less(squared_error.excess, hoeffding.excess)

    def is_not_tighter(n: Array) -> Array:
        return ~is_tighter(n)

    # With v = 1/√n and η fixed, the difference of the excesses is F + Pv² − hv, where F = floor − ε, and P and h
    # are the two penalties at n = 1. It is negative on an interval that, unless empty, contains n = P/F.
    # With η tuned, F = 0 and difference / v increases with v, so the interval extends to `MAX_COUNT`.
    bound_at_one = squared_error_bound(1, M, delta, eta, L, r_star, epsilon, sharp)
    with np.errstate(divide="ignore", over="ignore"):
        middle = np.divide(bound_at_one.penalty, np.subtract(bound_at_one.floor, epsilon))
    middle = np.clip(middle, 1, MAX_COUNT)
    below, above = np.floor(middle), np.ceil(middle)
    interior_n = np.where(is_tighter(below), below, above)
    exists = is_tighter(interior_n)

    first = find_last_true(is_not_tighter, 1, interior_n) + 1
    last = find_last_true(is_tighter, interior_n, MAX_COUNT)
    return Crossings(*(unwrap_scalar(_convert_to_int64(np.where(exists, end, 0))) for end in (first, last)))


def _convert_to_int64(counts: Array) -> Array:
    return counts.astype(np.int64)  # the default integer may have only 32 bits
