"""The squared-error bound: [(1 + η)R* + Lq(c/η + 2/3) + ε] / (1 − η), with q = log(M/δ)/n."""

import numpy as np

from ..validation import OPEN_UNIT_INTERVAL, Numbers, check_boolean, unwrap_scalar
from .base import Bound, BoundParameters, build_bound, check_bound_parameters, check_representable


@np.errstate(over="ignore", invalid="ignore", divide="ignore")  # `build_bound` checks for overflow
def squared_error_bound(
    n: Numbers,
    M: Numbers,
    delta: Numbers,
    eta: Numbers | None,
    L: Numbers,
    r_star: Numbers,
    epsilon: Numbers = 0,
    sharp: bool = False,
) -> Bound:
    """Bound the selected candidate's risk by a multiple of R*, and a penalty that falls like 1/n.

    Parameters
    ----------
    n, M : int or array_like
        The numbers of observations and of candidates, from 1 to 10¹².
    delta : float or array_like
        The probability that the bound may fail, strictly between 0 and 1.
    eta : float, array_like or None
        Trades the oracle factor against the penalty; strictly between 0 and 1. None takes `best_eta`.
    L : float or array_like
        The largest loss possible, from 1e-250 to 1e300.
    r_star : float or array_like
        The smallest true risk among the candidates, at most L.
    epsilon : float or array_like
        The optimizer's tolerance. The theorem is stated for 0; above that, this is its extension.
    sharp : bool
        Whether to use c = 1/2, on which the proof ends, in place of the stated c = 1.

    Examples
    --------
    >>> bound = squared_error_bound(n=500, M=5, delta=0.1, eta=0.25, L=1, r_star=0.05)
    >>> round(bound.oracle_term, 4), round(bound.penalty, 4), round(bound.total, 4)
    (0.0833, 0.0487, 0.132)
    """
    is_tuned = eta is None
    if not is_tuned:
        eta = OPEN_UNIT_INTERVAL.check_values("eta", eta)
    parameters = check_bound_parameters(n, M, delta, L, r_star, epsilon, eta=eta)
    Lq, c = _compute_Lq(parameters), _get_penalty_constant(sharp)
    eta = _compute_best_eta(parameters, Lq, c) if eta is None else eta

    divisor = 1 - eta
    inflation = 2 * eta / divisor
    penalty = Lq * ((c / eta + 2 / 3) / divisor)
    optimization = parameters.epsilon / divisor
    # With η tuned, η and `inflation` tend to 0 as n grows.
    floor = parameters.epsilon if is_tuned else inflation * parameters.r_star + optimization
    return build_bound(parameters.r_star, inflation=inflation, penalty=penalty, optimization=optimization, floor=floor)


@np.errstate(over="ignore")
def best_eta(
    n: Numbers, M: Numbers, delta: Numbers, L: Numbers, r_star: Numbers, epsilon: Numbers = 0, sharp: bool = False
) -> Numbers:
    """Return the η that minimizes the squared-error bound.

    With C = cLq, K = 2Lq/3 + ε, A = 2R* and u = η/(1 − η), the excess is K + 2C + (A + K + C)u + C/u, which is
    minimal at u = sqrt(C/(A + K + C)). The bound's event does not involve η, so tuning costs no confidence.

    Parameters
    ----------
    n, M, delta, L, r_star, epsilon, sharp
        As for `squared_error_bound`.

    Returns
    -------
    float or ndarray
        η*, always below 1/2.

    Examples
    --------
    >>> round(best_eta(n=500, M=5, delta=0.1, L=1, r_star=0.05), 4)
    0.2083
    """
    parameters = check_bound_parameters(n, M, delta, L, r_star, epsilon)
    eta = _compute_best_eta(parameters, _compute_Lq(parameters), _get_penalty_constant(sharp))
    check_representable(eta > 0)
    return unwrap_scalar(eta)


def _compute_Lq(parameters: BoundParameters) -> Numbers:
    log_ratio = np.log(parameters.M) - np.log(parameters.delta)  # M/δ itself can overflow
    return parameters.L * log_ratio / parameters.n


def _get_penalty_constant(sharp: bool) -> float:
    return 0.5 if check_boolean("sharp", sharp) else 1.0


def _compute_best_eta(parameters: BoundParameters, Lq: Numbers, c: float) -> Numbers:
    return 1 / (1 + np.sqrt(1 + 2 / (3 * c) + (2 * parameters.r_star + parameters.epsilon) / (c * Lq)))
