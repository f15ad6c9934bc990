"""Q-aggregation: minimize Q(λ) = R_n(Σ λ_j f_j)/2 + Σ λ_j R_n(f_j)/2 over the simplex.

The estimator is from Dai, Rigollet and Zhang (2012) and Lecué and Rigollet (2014). With G the Gram matrix of the
candidates' residuals, Q(λ) = λ·Gλ/2 + λ·diag(G)/2, so the solver needs only G.
"""

from dataclasses import dataclass

import numpy as np

from ..display import DisplayMixin
from ..regression_data import check_predictions, check_regression_data
from ..validation import NON_NEGATIVE, Array, Numbers, Refusal, unwrap_scalar

MAX_ITERATIONS = 10_000
_RELATIVE_PRECISION = 1e-14  # of the gradient; a smaller duality gap is rounding error


@dataclass(frozen=True, eq=False, repr=False)
class Aggregate(DisplayMixin):
    """A convex combination of M candidates.

    Attributes
    ----------
    weights : ndarray of shape (M,)
        Non-negative, with sum 1.
    duality_gap : float
        ∇Q(λ)·λ − min_j ∇Q(λ)_j at these weights: the `epsilon` of `compute_aggregation_bound`.
    """

    weights: Array
    duality_gap: float

    def predict(self, predictions: Numbers) -> Numbers:
        """Combine the candidates' predictions.

        Parameters
        ----------
        predictions : array_like of shape (rows, M) or (M,)

        Returns
        -------
        ndarray of shape (rows,), or float

        Examples
        --------
        >>> Aggregate(np.array([0.75, 0.25]), 0.0).predict([[0, 1], [2, 2]]).tolist()
        [0.25, 2.0]
        """
        predictions = check_predictions(predictions)
        if predictions.shape[-1:] != self.weights.shape:
            raise Refusal(f"predictions must have M = {len(self.weights):,} columns; got shape {predictions.shape}.")
        return unwrap_scalar(predictions @ self.weights)


def fit_aggregate(predictions: Numbers, response: Numbers, epsilon: float = 1e-8) -> Aggregate:
    """Fit the Q-aggregation weights by pairwise Frank–Wolfe steps, starting from the empirical minimizer.

    Parameters
    ----------
    predictions : array_like of shape (n, M)
        Each candidate's prediction for each observation. M is at most 2,000.
    response : array_like of shape (n,)
        The observed values.
    epsilon : float
        The duality gap at which to stop, in units of squared loss. The solver also stops at the limit of floating-point
        precision and after 10,000 steps, so pass the result's `duality_gap`, not `epsilon`, to the bound.

    Examples
    --------
    >>> aggregate = fit_aggregate([[0.5, -0.5]] * 100, response=[0.5] * 60 + [-0.5] * 40)
    >>> aggregate.weights.round(6).tolist()
    [0.7, 0.3]
    """
    predictions, response = check_regression_data(predictions, response)
    residuals = response[:, None] - predictions
    gram = residuals.T @ residuals / len(response)
    weights, gaps = minimize_q(gram[None], NON_NEGATIVE.check_scalar("epsilon", epsilon))
    return Aggregate(weights[0], gaps.item())


def minimize_q(grams: Array, epsilon: Numbers) -> tuple[Array, Array]:
    """Solve a batch of problems, and return weights of shape (batch, M) and duality gaps of shape (batch,).

    `grams` has shape (batch, M, M). `epsilon` is one tolerance, or one per problem.
    """
    scores = grams.diagonal(axis1=1, axis2=2).copy()
    active = np.arange(len(grams))
    weights = np.zeros(scores.shape)
    weights[active, scores.argmin(axis=1)] = 1
    gradients = grams[active, scores.argmin(axis=1)] + scores / 2
    tolerances = np.maximum(epsilon, _RELATIVE_PRECISION * scores.min(axis=1))

    for _ in range(MAX_ITERATIONS):
        active = active[_compute_duality_gaps(weights[active], gradients[active]) > tolerances[active]]
        if not active.size:
            break
        gradient, rows = gradients[active], np.arange(len(active))
        target = gradient.argmin(axis=1)
        target_gram = grams[active, target]
        # Moving weight s from candidate j to `target` lowers Q by s·slope_j − s²·curvature_j/2.
        slopes = gradient - gradient[rows, target, None]
        curvatures = np.maximum(scores[active] + scores[active, target, None] - 2 * target_gram, 1e-200)
        steps = np.minimum(slopes / curvatures, weights[active])
        source = (steps * (slopes - steps * curvatures / 2)).argmax(axis=1)
        step = steps[rows, source]
        weights[active, source] -= step
        weights[active, target] += step
        gradients[active] = gradient + step[:, None] * (target_gram - grams[active, source])

    # The certificate is recomputed from the final weights, free of the updates' accumulated rounding.
    weights /= weights.sum(axis=1, keepdims=True)
    return weights, _compute_duality_gaps(weights, np.vecdot(grams, weights[:, None]) + scores / 2)


def _compute_duality_gaps(weights: Array, gradients: Array) -> Array:
    return np.vecdot(weights, gradients - gradients.min(axis=1, keepdims=True))
