"""Branch and bound for squared loss, which certifies its optimization gap.

With d_jk = max |g_j − g_k|, the triangle inequality gives R_n(g_k) ≥ max(0, sqrt(R_n(g_j)) − d_jk)². The distances do
not depend on the responses. They cost more to compute than the scores do, so the search saves evaluations, not time.
"""

import numpy as np

from ..regression_data import check_regression_data
from ..validation import NON_NEGATIVE, Array, Numbers
from .trace import SolverTrace


def run_certified_search(predictions: Numbers, response: Numbers, epsilon: float = 0) -> SolverTrace:
    """Evaluate the candidate with the lowest lower bound until the best score is provably within ε of the lowest.

    Parameters
    ----------
    predictions : array_like of shape (n, M)
        Each candidate's prediction for each observation. M is at most 2,000.
    response : array_like of shape (n,)
        The observed values. A candidate's score is its mean squared error.
    epsilon : float
        The search stops once the certified gap is at most this.

    Returns
    -------
    SolverTrace
        Its `certified_gap` is a valid `epsilon` for both oracle inequalities.

    Examples
    --------
    >>> constants = [[0, 0.25, 0.5, 0.75, 1]] * 2
    >>> trace = run_certified_search(constants, response=[0.75, 0.75])
    >>> trace.evaluated_indices.tolist(), trace.selected_index, trace.certified_gap
    ([0, 3], 3, 0.0)
    """
    predictions, response = check_regression_data(predictions, response)
    scores = np.mean((response[:, None] - predictions) ** 2, axis=0)
    epsilon = NON_NEGATIVE.check_scalar("epsilon", epsilon)
    trace, _ = run_branch_and_bound(scores, predictions.T, epsilon)
    return trace


def run_branch_and_bound(scores: Array, curves: Array, epsilon: float) -> tuple[SolverTrace, Array]:
    """Run the search on validated arguments, reading each entry of `scores` only when it is evaluated.

    `curves` has shape (M, points): the predictions at the observed inputs, in any order. The second result has shape
    (evaluations, M): each candidate's lower bound after each evaluation.
    """
    candidate_bounds = np.zeros(len(scores))
    is_evaluated = np.zeros(len(scores), dtype=bool)
    evaluated, history, best_score = [], [], np.inf
    while best_score - candidate_bounds.min() > epsilon:
        index = int(candidate_bounds.argmin())
        distances = np.abs(curves - curves[index]).max(axis=1)
        implied_bounds = np.maximum(np.sqrt(scores[index]) - distances, 0) ** 2
        implied_bounds[distances == 0] = scores[index]  # sqrt(x)² can round below x, and a duplicate is not reevaluated
        is_evaluated[index] = True
        candidate_bounds = np.where(is_evaluated, scores, np.maximum(candidate_bounds, implied_bounds))
        best_score = min(best_score, scores[index])
        evaluated.append(index)
        history.append(candidate_bounds)

    bound_history = np.array(history)
    trace = SolverTrace(
        evaluated_indices=np.array(evaluated),
        best_scores=np.minimum.accumulate(scores[evaluated]),
        selected_index=evaluated[scores[evaluated].argmin()],
        lower_bounds=bound_history.min(axis=1),
    )
    return trace, bound_history
