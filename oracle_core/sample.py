"""One seeded sample of empirical risks, for one experiment or a batch. See `experiment` for the shapes."""

from dataclasses import dataclass

import numpy as np

from .display import DisplayMixin
from .experiment import CONSTANT_RISKS, SAMPLE_SIZE, ExperimentBatch, compute_constant_predictor_losses
from .numerics import binomial
from .selection.tolerance import select_candidate
from .validation import NON_NEGATIVE, SEED, Array, Numbers


@dataclass(frozen=True, eq=False, repr=False)
class Sample(DisplayMixin):
    """True and empirical risks, of shape (M,) or (F, M). A frame with fewer candidates is padded with NaN.

    Indices are zero-based, and have shape (1,) or (F, 1).

    Examples
    --------
    >>> sample = Sample(risks=np.array([0.34, 0.30, 0.50]), empirical=np.array([0.32, 0.30, 0.50]))
    >>> sample.oracle.tolist(), sample.selected(epsilon=[[0], [0.02]]).tolist()
    ([1], [[1], [0]])
    """

    risks: Array
    empirical: Array

    @property
    def oracle(self) -> Array:
        """The index of the first candidate with the smallest true risk."""
        return np.nanargmin(self.risks, axis=-1, keepdims=True)

    def selected(self, epsilon: Numbers = 0) -> Array:
        """Return the index of the worst candidate within `epsilon`, a scalar or a column, of the minimum."""
        empirical = np.nan_to_num(self.empirical, nan=np.inf)
        return np.expand_dims(
            select_candidate(empirical, self.risks, NON_NEGATIVE.check_values("epsilon", epsilon)), -1
        )


def draw_sample(risks: Numbers, n: Numbers, seed: int = 0) -> Sample:
    """Draw one sample, with the candidates shuffled.

    `seed` gives each index two uniform variates: a sort key for the shuffle, and a level for the binomial quantile
    function. The loss counts therefore vary smoothly with `n` and `risks`.

    Parameters
    ----------
    risks : array of shape (M,) or (F, M)
    n : number or column
    seed : int, default 0

    Examples
    --------
    >>> sample = draw_sample([0.3, 0.4], n=[[10], [1000]])
    >>> sample.risks.tolist(), sample.empirical.tolist()
    ([[0.4, 0.3], [0.4, 0.3]], [[0.3, 0.6], [0.395, 0.325]])
    """
    batch = ExperimentBatch.from_arguments(risks, n)
    # One row per index, so that appending candidates does not change the earlier variates.
    uniforms, sort_keys = create_seeded_generator(seed).random((batch.risks.shape[1], 2)).T
    is_candidate = ~np.isnan(batch.risks)
    ranks = np.where(is_candidate, sort_keys, np.inf).argsort(axis=1).argsort(axis=1)
    shuffled = np.take_along_axis(np.sort(batch.risks, axis=1), ranks, axis=1)

    n = batch.n[:, None]
    counts = binomial.compute_quantile(1 - uniforms, n, np.nan_to_num(shuffled))
    empirical = np.where(is_candidate, counts / n, np.nan)
    return Sample(batch.restore_shape(shuffled), batch.restore_shape(empirical))


def draw_constant_predictors(n: Numbers, seed: int = 0) -> Sample:
    """Draw one sample for the predictors 0, 1/2 and 1, in that order.

    Parameters
    ----------
    n : number or column
    seed : int, default 0

    Examples
    --------
    >>> draw_constant_predictors(n=10).empirical.tolist()
    [0.4, 0.25, 0.6]
    """
    n = SAMPLE_SIZE.check_values("n", n)
    ones = np.round(n * draw_sample([0.5], n, seed).empirical)
    empirical = compute_constant_predictor_losses(ones, n) / n
    return Sample(np.full(empirical.shape, CONSTANT_RISKS), empirical)


def create_seeded_generator(seed: int, *stream: int) -> np.random.Generator:
    """Validate `seed` and create a NumPy generator from it. Each `stream` gives independent draws."""
    return np.random.default_rng([int(SEED.check_scalar("seed", seed)), *stream])
