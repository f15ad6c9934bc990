"""Vectorized Newton's method, safeguarded by bisection."""

from collections.abc import Callable

import numpy as np

from ..validation import Array

_RESIDUAL_TOLERANCE = 1e-7  # the final Newton step squares this error
_MAX_ITERATIONS = 100  # bisection alone needs about 50


def find_decreasing_roots(
    compute_residual: Callable[[Array, Array], tuple[Array, Array]],
    guess: Array,
    high: Array,
    *,
    min_x: float = 0,
    bracket_tolerance: float = 1e-15,
    include_high: bool = False,
) -> Array:
    """Find the root of each of several decreasing functions whose values are of order 1.

    Parameters
    ----------
    compute_residual : callable
        `compute_residual(indices, x)` returns the values and derivatives at `x` of the unconverged functions.
    guess, high : ndarray
        Each function's initial estimate, and the upper end of its bracket.
    min_x : float
        The lower end of every bracket.
    bracket_tolerance : float
        A function has also converged once its bracket is narrower than this.
    include_high : bool
        Whether a step past `high` is clipped to it. A function that is still positive there then returns `high`
        without bisection.
    """
    low, high = np.full(len(high), float(min_x)), high.copy()
    roots = np.where((low < guess) & (guess < high), guess, (low + high) / 2)
    may_clip = np.full(len(roots), include_high)
    indices = np.arange(len(roots))
    for _ in range(_MAX_ITERATIONS):
        if not indices.size:
            break
        x = roots[indices]
        value, slope = compute_residual(indices, x)
        low[indices] = lower = np.where(value >= 0, x, low[indices])
        high[indices] = upper = np.where(value <= 0, x, high[indices])
        may_clip[indices] &= value > 0
        with np.errstate(all="ignore"):  # a zero slope gives a step outside the bracket
            next_x = x - value / slope
        next_x = np.where(may_clip[indices], np.minimum(next_x, upper), next_x)
        is_inside = (lower <= next_x) & (next_x <= upper)
        roots[indices] = np.where(is_inside, next_x, (lower + upper) / 2)
        has_converged = (is_inside & (np.abs(value) < _RESIDUAL_TOLERANCE)) | (upper - lower < bracket_tolerance)
        indices = indices[~has_converged]
    return roots
