"""Vectorized search for the last integer at which a monotone predicate is true.

Integers are stored as floats, which are exact at these sizes whatever the width of NumPy's default integer.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..validation import Array, Numbers

# Maps arguments stacked along a new first axis to results of the same shape.
StackedFunction = Callable[[Array], Array]

_CELLS_PER_ITERATION = 1024  # a call's overhead equals the cost of about this many elements


class Transform(NamedTuple):
    """A change of variable and its inverse."""

    forward: Callable[[Numbers], Numbers]
    inverse: Callable[[Numbers], Numbers]


LINEAR = Transform(np.positive, np.positive)
LOGARITHMIC = Transform(np.log, np.exp)
RECIPROCAL = Transform(np.reciprocal, np.reciprocal)


def estimate_root(
    function: StackedFunction, target: Array, nodes: tuple[float, float, float], transform: Transform
) -> Array:
    """Estimate where `function` equals `target`, by inverse quadratic interpolation at three `nodes`.

    The estimate is exact, up to rounding, if the transformed argument is quadratic in the function's value. It is most
    precise near the first node.
    """
    arguments = np.array(nodes, dtype=float)
    x0, x1, x2 = transform.forward(arguments)
    y0, y1, y2 = function(_expand_trailing_axes(arguments, target.ndim))
    with np.errstate(all="ignore"):  # a constant function gives NaN, which `find_last_true` tolerates
        first_slope = (x1 - x0) / (y1 - y0)
        second_slope = (x2 - x1) / (y2 - y1)
        curvature = (second_slope - first_slope) / (y2 - y0)
        return transform.inverse(x0 + (target - y0) * (first_slope + (target - y1) * curvature))


def find_last_true(predicate: StackedFunction, first: Numbers, last: Numbers, guess: Array | None = None) -> Array:
    """Return the last integer from `first` to `last` at which `predicate` is true, or `first` − 1 if there is none.

    `predicate` must be true up to some integer and false after it. A `guess` within 1/2 of the boundary ends the search
    in one iteration; any other only costs time. The result has the broadcast shape of `first`, `last` and `guess`.
    """
    shape = np.broadcast(first, last, 0 if guess is None else guess).shape
    low = np.full(shape, first - 1.0)  # invariant: low ≤ result < high
    high = np.full(shape, last + 1.0)
    if guess is None:
        probes = _subdivide_intervals(low, high)
    else:
        nearest = np.rint(guess)
        probes = np.array([low, nearest - 1, nearest, nearest + 1, high])  # the endpoints detect all-false and all-true
    while True:
        probes = np.fmin(np.fmax(probes, first), last)  # unlike np.clip, this replaces NaN too
        is_true = predicate(probes)
        high = np.where(is_true, high, probes).min(axis=0)
        low = np.where(is_true & (probes < high), probes, low).max(axis=0)
        if (high - low <= 1).all():
            return low
        probes = _subdivide_intervals(low, high)


def _subdivide_intervals(low: Array, high: Array) -> Array:
    """Return integers that divide each interval from `low` to `high` into equal parts."""
    part_count = max(2, _CELLS_PER_ITERATION // max(1, low.size))
    fractions = np.arange(1, part_count) / part_count
    return low + np.ceil((high - low) * _expand_trailing_axes(fractions, low.ndim))


def _expand_trailing_axes(values: Array, axis_count: int) -> Array:
    """Append `axis_count` axes of length 1 to the vector `values`."""
    return values.reshape((-1,) + (1,) * axis_count)
