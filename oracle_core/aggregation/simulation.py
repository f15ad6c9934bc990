"""The mixture and the winner of a fitted dictionary, on samples from its known population."""

from dataclasses import dataclass

import numpy as np

from ..models.dictionary import SAMPLE_SIZE, Dictionary
from ..models.population import draw_validation_statistics
from ..validation import NON_NEGATIVE, Array, Numbers, make_integer_domain
from .aggregate import minimize_q

TRIALS = make_integer_domain(1, 200)
_MAX_BATCH_CELLS = 2**21  # 16 MB per temporary array


@dataclass(frozen=True, eq=False)
class AggregationTrials:
    """The outcome on each sample. Every array starts with the axes (frames, trials).

    Attributes
    ----------
    weights : ndarray
        The mixture's weights, along a last axis of length M.
    duality_gaps : ndarray
        The duality gap at those weights.
    winner_indices : ndarray of int
        The candidate with the lowest empirical risk.
    mixture_excess, winner_excess : ndarray
        The true risks minus R*. The mixture's can be negative.
    """

    weights: Array
    duality_gaps: Array
    winner_indices: Array
    mixture_excess: Array
    winner_excess: Array


def simulate_aggregation(
    dictionary: Dictionary, n: Numbers, trials: int = 1, seed: int = 0, epsilon: Numbers = 1e-8
) -> AggregationTrials:
    """Fit the mixture and select the winner on `trials` independent samples.

    Parameters
    ----------
    dictionary : Dictionary
    n : int or array_like of shape (frames, 1)
        The sample size, from 1 to 10,000. A larger n extends the same samples.
    trials : int
        The number of samples, from 1 to 200. A single trial uses `dictionary.points(n, seed)`.
    seed : int
    epsilon : float or array_like of shape (frames, 1)
        The duality gap at which the solver stops.

    Examples
    --------
    >>> from oracle_core import fit_dictionary
    >>> simulate_aggregation(fit_dictionary(M=4), n=[[10], [100]], trials=3).weights.shape
    (2, 3, 4)
    """
    sizes, tolerances = np.broadcast_arrays(
        np.ravel(SAMPLE_SIZE.check_values("n", n)).astype(np.intp),
        np.ravel(NON_NEGATIVE.check_values("epsilon", epsilon)),
    )
    trials = int(TRIALS.check_scalar("trials", trials))
    frequencies, noise_sums, noise_squares = draw_validation_statistics(seed, sizes, trials, dictionary.noise)
    for statistic in (frequencies.T, noise_sums.T, noise_squares):
        statistic /= np.repeat(sizes, trials)
    tolerances = np.repeat(tolerances, trials)

    errors = dictionary.truth - dictionary.predictions  # a residual is the error at its grid point, plus noise
    M, batch_size = len(errors), max(1, _MAX_BATCH_CELLS // errors.size)
    results = []
    for start in range(0, len(frequencies), batch_size):
        batch = slice(start, start + batch_size)
        cross_terms = noise_sums[batch] @ errors.T + noise_squares[batch, None] / 2
        if M < min(trials, batch_size):  # up to ten times faster, and within the same memory
            grams = (frequencies[batch] @ (errors[:, None] * errors).reshape(M * M, -1).T).reshape(-1, M, M)
        else:
            grams = (frequencies[batch, None] * errors) @ errors.T
        grams += cross_terms[:, :, None] + cross_terms[:, None, :]
        scores = np.maximum(grams.diagonal(axis1=1, axis2=2), 0)
        results.append((*minimize_q(grams, tolerances[batch]), dictionary.winner(scores)))
    weights, gaps, winners = (np.concatenate(part) for part in zip(*results, strict=True))

    # Both excesses use one formula, so a mixture of a single candidate has exactly that candidate's excess.
    squared_errors = np.mean(errors**2, axis=1)
    shape = (len(sizes), trials)
    return AggregationTrials(
        weights=weights.reshape(*shape, -1),
        duality_gaps=gaps.reshape(shape),
        winner_indices=winners.reshape(shape),
        mixture_excess=(np.mean((weights @ errors) ** 2, axis=1) - squared_errors.min()).reshape(shape),
        winner_excess=(squared_errors[winners] - squared_errors.min()).reshape(shape),
    )
