"""The proof of Hoeffding's bound, line by line, on one sample."""

from dataclasses import dataclass

import numpy as np

from ..selection.tolerance import is_approximate_minimizer, optimization_gap, select_candidate
from ..validation import NON_NEGATIVE, UNIT_INTERVAL, Numbers, Refusal, check_index
from .ladder import Ladder, SelectionOutcome, build_selection_outcome, check_column, check_frames


@dataclass(frozen=True, eq=False, repr=False)
class Pathwise(Ladder):
    """The five rungs R(pick), Rₙ(pick) + d, min Rₙ + ε + d, Rₙ(oracle) + ε + d and R* + ε + 2d.

    Attributes
    ----------
    deviation
        d, the largest of this sample's `deviations`. It is not the theorem's a.
    """

    deviation: Numbers


def pathwise_comparison(
    losses: Numbers, risks: Numbers, pick: int | None = None, epsilon: float | None = None
) -> Pathwise:
    """Evaluate each line of the proof, from R(pick) to R* + ε + 2d, on a table of losses.

    Parameters
    ----------
    losses : array_like
        n × M, from 0 to 1.
    risks : array_like
        The M true risks.
    pick : int, optional
        The selected candidate's index. By default, the worst that ε admits.
    epsilon : float, optional
        The tolerance. By default, the pick's own gap.

    Examples
    --------
    >>> ladder = pathwise_comparison([[0.2, 0.4], [0.4, 0.24]], risks=[0.30, 0.34], pick=1)
    >>> ladder.rungs.round(4).tolist()
    [0.34, 0.34, 0.34, 0.34, 0.36]
    """
    losses, risks = UNIT_INTERVAL.check_values("losses", losses), UNIT_INTERVAL.check_vector("risks", risks)
    if np.ndim(losses) != 2 or len(losses) == 0 or losses.shape[1] != len(risks):
        raise Refusal(f"losses must have a column for each of the {len(risks)} risks, not shape {np.shape(losses)}.")
    empirical = losses.mean(axis=0)
    if epsilon is not None:
        epsilon = NON_NEGATIVE.check_scalar("epsilon", epsilon)
    if pick is None:
        pick = int(select_candidate(empirical, risks, 0 if epsilon is None else epsilon))
    pick = check_index("pick", pick, len(risks))

    gap = optimization_gap(empirical, pick)
    if epsilon is None:
        epsilon = gap
    if not is_approximate_minimizer(empirical, pick, epsilon):
        raise Refusal(f"epsilon must be at least the pick's gap, {gap:.6g}, not {epsilon:.6g}.")
    return _build_ladder(build_selection_outcome(empirical, risks, epsilon, pick))


def pathwise_frames(empirical: Numbers, risks: Numbers, epsilon: Numbers = 0) -> Pathwise:
    """Evaluate `pathwise_comparison` for F frames of empirical risks, selecting the worst candidate within ε.

    Parameters
    ----------
    empirical, risks : array_like
        M values each, or an F × M array whose rows may be padded with NaN.
    epsilon : float or array_like
        A number, or an F × 1 column.

    Returns
    -------
    Pathwise
        With F × 5 rungs and F × 1 quantities; as for one sample if no argument has frames.

    Examples
    --------
    >>> pathwise_frames([0.30, 0.32], [0.30, 0.34], epsilon=[[0.01], [0.02]]).pick.tolist()
    [[0], [1]]
    """
    epsilon = check_column("epsilon", epsilon, NON_NEGATIVE)
    empirical, risks = check_frames(empirical, risks, epsilon=epsilon)
    return _build_ladder(build_selection_outcome(empirical, risks, epsilon))


def _build_ladder(outcome: SelectionOutcome) -> Pathwise:
    max_deviation = np.nanmax(outcome.deviations, axis=-1, keepdims=True)
    rounding = 1e-14 * np.nanmax(outcome.risks, axis=-1, keepdims=True)  # rounding error of a mean
    deviation = outcome.broadcast_to_frames(np.where(max_deviation > rounding, max_deviation, 0.0))
    rungs = [
        outcome.pick_risk,
        outcome.pick_empirical + deviation,
        outcome.smallest_empirical + outcome.epsilon + deviation,
        outcome.oracle_empirical + outcome.epsilon + deviation,
        outcome.r_star + outcome.epsilon + 2 * deviation,
    ]
    return Pathwise(**vars(outcome), rungs=outcome.stack_columns(rungs), deviation=deviation)
