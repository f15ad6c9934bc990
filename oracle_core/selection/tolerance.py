"""The ε-approximate minimizer test, and the worst-case selection rule."""

import numpy as np

from ..validation import NON_NEGATIVE, Array, Numbers, check_index, unwrap_scalar

# 0.32 − 0.30 <= 0.02 is false in floating point. The tolerance is relative, since losses may be tiny.
ROUNDING_FACTOR = 1 + 2**-48


def optimization_gap(risks: Numbers, pick: int) -> float:
    """Return one candidate's empirical risk minus the minimum.

    Parameters
    ----------
    risks : array_like
        The empirical risks, one for each candidate.
    pick : int
        A zero-based index into `risks`.

    Returns
    -------
    float
        The smallest ε for which the pick is an ε-approximate minimizer.

    Examples
    --------
    >>> round(optimization_gap([0.21, 0.17, 0.24], pick=0), 4)
    0.04
    """
    risks = NON_NEGATIVE.check_vector("risks", risks)
    pick = check_index("pick", pick, len(risks))
    return float(risks[pick] - risks.min())


def is_approximate_minimizer(risks: Numbers, pick: int, epsilon: Numbers) -> Numbers:
    """Return whether one candidate's empirical risk is within ε of the minimum, up to a relative 2⁻⁴⁸.

    Parameters
    ----------
    risks, pick
        As for `optimization_gap`.
    epsilon : float or array_like
        The tolerance, or several.

    Returns
    -------
    bool or ndarray
        One result per tolerance.

    Examples
    --------
    >>> is_approximate_minimizer([0.30, 0.32], pick=1, epsilon=0.02)
    True
    >>> is_approximate_minimizer([0.21, 0.17, 0.24], pick=0, epsilon=[0.03, 0.04]).tolist()
    [False, True]
    """
    risks = NON_NEGATIVE.check_vector("risks", risks)
    epsilon = NON_NEGATIVE.check_values("epsilon", epsilon)
    pick = check_index("pick", pick, len(risks))
    return unwrap_scalar(_is_within_tolerance(risks[pick], risks.min(), epsilon))


def compute_admissible_mask(empirical: Array, epsilon: Numbers) -> Array:
    """Return the mask of the candidates, along the last axis, within `epsilon` of the minimum of `empirical`."""
    return _is_within_tolerance(empirical, empirical.min(axis=-1, keepdims=True), epsilon)


def select_candidate(empirical: Array, risks: Array, epsilon: Numbers) -> Numbers:
    """Return the index of the admissible candidate with the highest true risk: the theorems' worst case."""
    risks_of_admitted = np.where(compute_admissible_mask(empirical, epsilon), risks, -1)  # no risk is negative
    return unwrap_scalar(risks_of_admitted.argmax(axis=-1))


def _is_within_tolerance(empirical: Numbers, smallest: Numbers, epsilon: Numbers) -> Numbers:
    return empirical / ROUNDING_FACTOR <= smallest + epsilon
