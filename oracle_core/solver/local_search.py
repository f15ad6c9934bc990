"""Greedy descent along the list of candidates, with a small-change stopping rule."""

import numpy as np

from ..validation import NON_NEGATIVE, Numbers, check_index
from .trace import SolverTrace


def run_local_search(scores: Numbers, start_index: int = 0, min_improvement: float = 1e-3) -> SolverTrace:
    """Move to the better neighbor in the list until a move improves the score by less than `min_improvement`.

    The stopping rule proves nothing about the gap to the lowest score, so `min_improvement` is not a valid ε.

    Parameters
    ----------
    scores : array_like of shape (M,)
        The candidates' empirical risks. Candidates j − 1 and j + 1 are the neighbors of j.
    start_index : int
        The first candidate evaluated, from 0.
    min_improvement : float
        The stopping threshold. At 0 the search stops only where no neighbor is strictly better.

    Returns
    -------
    SolverTrace
        Its `lower_bounds` and `certified_gap` are None.

    Examples
    --------
    >>> trace = run_local_search([0.5, 0.4, 0.45, 0.1])
    >>> trace.evaluated_indices.tolist(), trace.selected_index
    ([0, 1, 2], 1)
    """
    scores = NON_NEGATIVE.check_vector("scores", scores)
    current_index = check_index("start_index", start_index, len(scores))
    min_improvement = NON_NEGATIVE.check_scalar("min_improvement", min_improvement)

    evaluated = [current_index]
    neighbors = [current_index - 1, current_index + 1]
    while neighbors := [index for index in neighbors if 0 <= index < len(scores)]:
        evaluated += neighbors
        next_index = min(neighbors, key=scores.__getitem__)
        improvement = scores[current_index] - scores[next_index]
        if improvement <= 0:
            break
        # The neighbor on the other side is `current_index`, which is known to be worse.
        current_index, neighbors = next_index, [2 * next_index - current_index]
        if improvement < min_improvement:
            break
    return SolverTrace(np.array(evaluated), np.minimum.accumulate(scores[evaluated]), current_index)
