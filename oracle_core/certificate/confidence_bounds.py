"""Upper confidence bounds on the mean of values x ≤ 1. See docs/mathematics.md for K and U.

With `level` τ = log(1/α)/n, the substitution s = c/(1 − m + cm) turns the definition of U into

    U = min over 0 < s ≤ 1 of (1 − exp(mean log(1 − s·x) − τ)) / s.

The optimal bet fraction s solves mean log(1 − s·x) + log mean 1/(1 − s·x) = τ, or is 1. Every s gives a valid bound,
so an inexact root is conservative.
"""

import math
from collections.abc import Callable

import numpy as np

from ..numerics.blocks import BLOCK_CELLS
from ..numerics.newton import find_decreasing_roots
from ..validation import Array, Numbers
from .compression import compress_samples

# Bet fractions are searched by their logit. A fraction of exactly 1 would give log 0 at x = 1.
_MIN_LOGIT, _MAX_LOGIT = -40.0, 40 * math.log(2)
_LOGIT_TOLERANCE = 1e-6  # the objective is flat at its optimum, so the error in the result is about the square of this
_ROUNDING_NOISE = 1e-13


def compute_log_threshold(statement_count: int, delta: Numbers) -> Numbers:
    """Return log(1/α) for α = `delta` / `statement_count`."""
    return math.log(statement_count) - np.log(delta)


def compute_bound_at_fraction(mean_log: Array, level: Array, fraction: Array) -> Array:
    """Return the upper bound at the bet fraction s, given `mean_log` = mean log(1 − s·x)."""
    return -np.expm1(mean_log - level) / fraction


class CompressedSamples:
    """Samples of equal size, one per row, each held as a few weighted points."""

    def __init__(self, samples: Array) -> None:
        self.values, self.weights = compress_samples(samples)

    def compute_upper_bounds(self, levels: Array) -> Array:
        """Return U for each sample (rows) at each of `levels` (columns)."""
        batch_size = max(1, BLOCK_CELLS // self.values.size)
        starts = range(0, len(levels), batch_size)
        return np.hstack([self._solve_upper_bounds(levels[start : start + batch_size]) for start in starts])

    def compute_evidence(self, mean: float) -> Array:
        """Return K/n for each sample: the largest level at which its U is at most `mean`, which must be below 1."""
        all_gains = (mean - self.values) / (1 - mean)
        mean_gains = self._compute_means(all_gains)
        positive_rows = np.flatnonzero(mean_gains > 0)  # K = 0 for the other samples
        evidence = np.zeros(len(all_gains))

        def compute_residual(indices: Array, fraction: Array) -> tuple[Array, Array]:
            rows = positive_rows[indices]
            gains = all_gains[rows]
            returns = fraction[:, None] * gains
            evidence[rows] = self._compute_means(np.log1p(returns), rows)
            gains /= 1 + returns
            slope = -self._compute_means(gains**2, rows) * fraction * (1 - fraction)
            return self._compute_means(gains, rows) / mean_gains[rows], slope / mean_gains[rows]

        _optimize_fractions(
            compute_residual, (mean_gains / np.maximum(self._compute_means(all_gains**2), 1e-300))[positive_rows]
        )
        return np.maximum(evidence, 0)

    def _solve_upper_bounds(self, levels: Array) -> Array:
        bounds = np.empty((len(self.values), len(levels)))

        def compute_residual(indices: Array, fraction: Array) -> tuple[Array, Array]:
            rows, columns = np.divmod(indices, len(levels))
            terms = self.values[rows]
            terms *= -fraction[:, None]
            mean_log = self._compute_means(np.log1p(terms), rows)
            bounds[rows, columns] = compute_bound_at_fraction(mean_log, levels[columns], fraction)
            terms += 1
            mean_inverse = self._compute_means(np.reciprocal(terms, out=terms), rows)
            mean_squared_inverse = self._compute_means(np.square(terms, out=terms), rows)
            divergence = np.maximum(mean_log + np.log(mean_inverse), 1e-300)
            slope = (mean_squared_inverse / mean_inverse - mean_inverse) * (1 - fraction) / divergence
            slope = np.where(divergence > _ROUNDING_NOISE, np.maximum(slope, 1e-200), 2)  # its limit at s = 0 is 2
            return np.log(levels[columns]) - np.log(divergence), -slope

        variance = self._compute_means(np.square(self.values)) - self._compute_means(self.values) ** 2
        _optimize_fractions(compute_residual, np.sqrt(2 * levels / np.maximum(variance, 1e-300)[:, None]).ravel())
        return np.minimum(bounds, 1.0)

    def _compute_means(self, terms: Array, rows: Array | slice = slice(None)) -> Array:
        """Average `terms`, which has the shape of `values[rows]`, over each sample."""
        return np.einsum("ij,ij->i", terms, self.weights[rows])


def _optimize_fractions(compute_residual: Callable[[Array, Array], tuple[Array, Array]], guess: Array) -> None:
    """Call `compute_residual(indices, fractions)` until each problem was last evaluated at its optimal bet fraction.

    `compute_residual` stores its objective, and returns a residual that decreases through 0 at the optimum, with the
    residual's derivative in the logit.
    """
    guess = np.clip(guess, 1e-17, 0.9)
    find_decreasing_roots(
        lambda indices, logits: compute_residual(indices, 1 / (1 + np.exp(-logits))),
        np.log(guess / (1 - guess)),
        np.full(len(guess), _MAX_LOGIT),
        min_x=_MIN_LOGIT,
        bracket_tolerance=_LOGIT_TOLERANCE,
        include_high=True,
    )
