"""Parameter validation and the result type that all bounds share."""

from dataclasses import dataclass

import numpy as np

from ..display import DisplayMixin
from ..validation import (
    COUNT,
    HALF_WIDTH,
    LOSS_BOUND,
    NON_NEGATIVE,
    OPEN_UNIT_INTERVAL,
    Numbers,
    Refusal,
    check_shapes,
    get_first_match,
    is_all_true,
    is_any_true,
)

_MAX_TOTAL = 1e305


@dataclass(frozen=True, repr=False)
class Bound(DisplayMixin):
    """An upper bound on the selected candidate's risk. Each field is a float, or an array of one common shape.

    Attributes
    ----------
    total
        oracle_term + penalty + optimization.
    excess
        total − R*, summed from the terms to avoid cancellation.
    oracle_factor, oracle_term
        The coefficient of R*, and its product with R*.
    penalty
        The cost of selecting on a finite sample.
    optimization
        The cost of the tolerance ε.
    floor
        The limit of the excess as n tends to infinity.
    """

    total: Numbers
    excess: Numbers
    oracle_factor: Numbers
    oracle_term: Numbers
    penalty: Numbers
    optimization: Numbers
    floor: Numbers


@dataclass(slots=True)
class BoundParameters:
    """Validated parameters of a bound: floats, or float arrays that broadcast."""

    n: Numbers
    M: Numbers
    delta: Numbers
    L: Numbers
    r_star: Numbers
    epsilon: Numbers


def loss_bound(B: Numbers) -> Numbers:
    """Return the maximum squared loss for responses and predictions in [−B, B].

    Parameters
    ----------
    B : float or array_like
        From 1e-100 to 1e100.

    Returns
    -------
    float or ndarray
        L = 4B².

    Examples
    --------
    >>> loss_bound(2)
    16.0
    """
    return 4 * HALF_WIDTH.check_values("B", B) ** 2


def exceeds_loss_bound(r_star: Numbers, L: Numbers) -> Numbers:
    """Return whether `r_star` > `L`, with a tolerance: 4 × 0.35² rounds to just under 0.49."""
    return r_star > L * (1 + 1e-15)


def check_bound_parameters(
    n: Numbers,
    M: Numbers,
    delta: Numbers,
    L: Numbers,
    r_star: Numbers = 0,
    epsilon: Numbers = 0,
    **extra_parameters: Numbers,
) -> BoundParameters:
    """Validate the common parameters. `extra_parameters` are already validated, and must broadcast with them."""
    n = COUNT.check_values("n", n)
    M = COUNT.check_values("M", M)
    delta = OPEN_UNIT_INTERVAL.check_values("delta", delta)
    L = LOSS_BOUND.check_values("L", L)
    r_star = NON_NEGATIVE.check_values("r_star", r_star)
    epsilon = NON_NEGATIVE.check_values("epsilon", epsilon)
    check_shapes(n=n, M=M, delta=delta, L=L, r_star=r_star, epsilon=epsilon, **extra_parameters)
    is_impossible = exceeds_loss_bound(r_star, L)
    if is_any_true(is_impossible):
        risk, limit = get_first_match(is_impossible, r_star), get_first_match(is_impossible, L)
        raise Refusal(f"r_star must be at most L = {limit:.15g}, the largest possible loss, not {risk:.15g}.")
    return BoundParameters(n, M, delta, L, r_star, epsilon)


def build_bound(
    r_star: Numbers, *, inflation: Numbers, penalty: Numbers, optimization: Numbers, floor: Numbers
) -> Bound:
    """Sum the terms into a `Bound`. `inflation` is the oracle factor minus 1."""
    oracle_share = inflation * r_star
    excess = oracle_share + optimization + penalty
    total = r_star + excess
    check_representable(total < _MAX_TOTAL)
    fields = (total, excess, 1 + inflation, r_star + oracle_share, penalty, optimization, floor)
    if isinstance(total, np.ndarray):
        return Bound(*[_broadcast_field(field, total.shape) for field in fields])
    return Bound(*map(float, fields))


def check_representable(is_representable: Numbers) -> None:
    """Raise `Refusal` unless `is_representable` is true everywhere, so that no result is infinite or NaN."""
    if not is_all_true(is_representable):
        raise Refusal("The result does not fit in a floating-point number: L, epsilon or eta is too extreme.")


def _broadcast_field(field: Numbers, shape: tuple[int, ...]) -> Numbers:
    if isinstance(field, np.ndarray) and field.shape == shape:
        return field
    return np.full(shape, field)
