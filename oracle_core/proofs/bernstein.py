"""The proof of the squared-error bound, line by line, on one sample of independent 0/1 losses (L = 1)."""

from dataclasses import dataclass

import numpy as np

from ..bounds import squared_error_bound
from ..validation import COUNT, NON_NEGATIVE, OPEN_UNIT_INTERVAL, UNIT_INTERVAL, Numbers
from .ladder import Ladder, build_selection_outcome, check_column, check_frames
from .tails import bernstein_deviation


@dataclass(frozen=True, eq=False, repr=False)
class BernsteinLadder(Ladder):
    """Seven rungs: the excess, Bernstein, the union bound, the selection rule, the η step, the sharp and stated forms.

    D is the pick's loss minus the oracle's.

    Attributes
    ----------
    excess, empirical_difference
        Δ and Dₙ: the true mean of D, and its mean on this sample.
    risk_sum
        S = R(pick) + R* = 2R* + Δ.
    variance, variance_bound
        Var D, and LS.
    q_single, q_union
        log(1/δ)/n for a candidate fixed in advance, and log(M/δ)/n for all at once.
    allowance_single, allowance_union
        sqrt(2LSq) + 2Lq/3, at each q.
    optimization
        ε/(1 − η), the part of the last two rungs that ε causes.
    """

    excess: Numbers
    empirical_difference: Numbers
    risk_sum: Numbers
    variance: Numbers
    variance_bound: Numbers
    q_single: Numbers
    q_union: Numbers
    allowance_single: Numbers
    allowance_union: Numbers
    optimization: Numbers


def bernstein_ladder(
    empirical: Numbers, risks: Numbers, n: int, delta: float, eta: float, epsilon: float = 0
) -> BernsteinLadder:
    """Evaluate each line of the proof, from the worst admissible candidate's excess to the stated bound.

    Parameters
    ----------
    empirical, risks : array_like
        Each candidate's empirical and true risk, from 0 to 1.
    n, delta, eta, epsilon
        Single numbers, as for `squared_error_bound`.

    Examples
    --------
    >>> ladder = bernstein_ladder([0.32, 0.31], [0.30, 0.35], n=200, delta=0.05, eta=0.25, epsilon=0.01)
    >>> ladder.rungs.round(4).tolist()
    [0.05, 0.1395, 0.1571, 0.1771, 0.2217, 0.2789, 0.3281]
    """
    return bernstein_frames(
        UNIT_INTERVAL.check_vector("empirical", empirical),
        UNIT_INTERVAL.check_vector("risks", risks),
        COUNT.check_scalar("n", n),
        OPEN_UNIT_INTERVAL.check_scalar("delta", delta),
        OPEN_UNIT_INTERVAL.check_scalar("eta", eta),
        NON_NEGATIVE.check_scalar("epsilon", epsilon),
    )


def bernstein_frames(
    empirical: Numbers, risks: Numbers, n: Numbers, delta: Numbers, eta: Numbers, epsilon: Numbers = 0
) -> BernsteinLadder:
    """Evaluate `bernstein_ladder` for F frames at once.

    Parameters
    ----------
    empirical, risks : array_like
        M values each, or an F × M array whose rows may be padded with NaN. A frame's M excludes the padding.
    n, delta, eta, epsilon : float or array_like
        Each a number, or an F × 1 column.

    Returns
    -------
    BernsteinLadder
        With F × 7 rungs and F × 1 quantities; as for one sample if no argument has frames.

    Examples
    --------
    >>> bernstein_frames([0.32, 0.31], [0.30, 0.35], n=200, delta=0.05, eta=[[0.1], [0.25]]).rungs.shape
    (2, 7)
    """
    n = check_column("n", n, COUNT)
    delta = check_column("delta", delta, OPEN_UNIT_INTERVAL)
    eta = check_column("eta", eta, OPEN_UNIT_INTERVAL)
    epsilon = check_column("epsilon", epsilon, NON_NEGATIVE)
    empirical, risks = check_frames(empirical, risks, n=n, delta=delta, eta=eta, epsilon=epsilon)
    outcome = build_selection_outcome(empirical, risks, epsilon)
    M, pick_risk, r_star = outcome.M, outcome.pick_risk, outcome.r_star

    sharp = squared_error_bound(n, M, delta, eta, 1, r_star, epsilon, sharp=True)
    stated = squared_error_bound(n, M, delta, eta, 1, r_star, epsilon)
    excess = pick_risk - r_star
    empirical_difference = outcome.pick_empirical - outcome.oracle_empirical
    risk_sum = pick_risk + r_star
    independent_variance = pick_risk * (1 - pick_risk) + r_star * (1 - r_star)
    variance = np.where(outcome.pick == outcome.oracle, 0.0, independent_variance)
    q_single = -np.log(delta) / n
    q_union = (np.log(M) - np.log(delta)) / n
    allowance_single = bernstein_deviation(n, 1, delta, variance=risk_sum)
    allowance_union = bernstein_deviation(n, M, delta, variance=risk_sum)

    rungs = [
        excess,
        empirical_difference + allowance_single,
        empirical_difference + allowance_union,
        epsilon + allowance_union,
        epsilon + eta * risk_sum + q_union / (2 * eta) + 2 * q_union / 3,
        sharp.excess,
        stated.excess,
    ]
    return BernsteinLadder(
        **vars(outcome),
        rungs=outcome.stack_columns(rungs),
        excess=excess,
        empirical_difference=empirical_difference,
        risk_sum=risk_sum,
        variance=outcome.broadcast_to_frames(variance),
        variance_bound=risk_sum,
        q_single=outcome.broadcast_to_frames(q_single),
        q_union=outcome.broadcast_to_frames(q_union),
        allowance_single=allowance_single,
        allowance_union=allowance_union,
        optimization=stated.optimization,
    )
