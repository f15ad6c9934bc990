"""Regression models fitted on a training sample, then held fixed and selected on independent points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..display import DisplayMixin
from ..numerics.blocks import BLOCK_CELLS
from ..sample import create_seeded_generator
from ..selection.law import Law, build_law
from ..selection.tolerance import compute_admissible_mask
from ..validation import (
    NON_NEGATIVE,
    Array,
    Domain,
    Numbers,
    Refusal,
    check_choice,
    check_shapes,
    make_integer_domain,
    unwrap_scalar,
)
from .families import AMPLITUDE, FAMILIES, GRID
from .population import SHAPES, RandomStream, compute_grid_statistics, draw_points, draw_validation_statistics

SAMPLE_SIZE = make_integer_domain(1, 10_000)
TRAINING_SIZE = make_integer_domain(1, 1000)
NOISE = Domain("a number from 0 to 2", 0, 2)
TRIALS = make_integer_domain(1, 10_000)


@dataclass(frozen=True, eq=False, repr=False)
class Repeats(DisplayMixin):
    """The results of selection on many independent samples."""

    wins: Array  # the fraction of the samples in which each candidate was selected
    law: Law  # of the winner's excess


@dataclass(frozen=True, eq=False, repr=False)
class Dictionary(DisplayMixin):
    """M fitted curves, from the simplest to the most complex, whose true risks are known exactly.

    Attributes
    ----------
    grid, truth : ndarray
        The 201 values of X, and the true curve on them.
    predictions : ndarray
        M × 201: each candidate on the grid, clipped to [−B, B].
    risks : ndarray
        Each candidate's expected squared error on a new point.
    B, noise : float
        The bound on responses and predictions, and the half-width of the noise.
    measure, complexity : str, ndarray
        "degree", "bandwidth" or "frequency", and its value for each candidate.
    training_x, training_y, training_errors : ndarray
        The points that the candidates were fitted on, and each one's mean squared error on them.
    """

    grid: Array
    truth: Array
    predictions: Array
    risks: Array
    B: float
    noise: float
    measure: str
    complexity: Array
    training_x: Array
    training_y: Array
    training_errors: Array

    @property
    def names(self) -> list[str]:
        """A distinct name for each candidate, such as "degree 3"."""
        return [f"{self.measure} {value:.3g}" for value in self.complexity.tolist()]

    @property
    def L(self) -> float:
        """The largest squared loss possible, 4B²."""
        return 4 * self.B**2

    @property
    def oracle(self) -> int:
        """The index of the first candidate with the smallest risk."""
        return int(self.risks.argmin())

    @property
    def r_star(self) -> float:
        """The oracle's risk."""
        return float(self.risks.min())

    def sample(self, n: int, seed: int = 0) -> tuple[Array, Array, Array]:
        """Draw n fresh points, with every candidate's loss on each.

        Parameters
        ----------
        n : int
            From 1 to 10,000. A larger n extends the same sample.
        seed : int
            Any seed, the fit's included, gives points that are independent of the training sample.

        Returns
        -------
        x, y, losses : ndarray
            The points, and their n × M squared errors.

        Examples
        --------
        >>> x, y, losses = fit_dictionary(M=4).sample(30)
        >>> losses.shape
        (30, 4)
        """
        grid_indices, noises = self._draw_validation_points(n, seed)
        y = self.truth[grid_indices] + noises
        return self.grid[grid_indices], y, (y[:, None] - self.predictions.T[grid_indices]) ** 2

    def points(self, n: int, seed: int = 0) -> tuple[Array, Array]:
        """Return the x and y of `sample`, without computing the losses."""
        grid_indices, noises = self._draw_validation_points(n, seed)
        return self.grid[grid_indices], self.truth[grid_indices] + noises

    def predict(self, x: Numbers) -> Array:
        """Return every candidate's prediction, along a new last axis, at the grid point nearest each `x`."""
        x = Domain("a number from −1 to 1", -1, 1).check_values("x", x)
        return self.predictions.T[np.rint(100 * x + 100).astype(np.intp)]

    def validation_errors(self, n: Numbers, seed: int = 0) -> Array:
        """Return each candidate's mean loss on `sample(n, seed)`, in O(n + 201·M) time instead of O(n·M).

        Parameters
        ----------
        n : int or array_like
            One sample size, or F of them as a list or as a column.
        seed : int
            As for `sample`.

        Returns
        -------
        ndarray
            M errors, or F × M.

        Examples
        --------
        >>> fit_dictionary(M=4).validation_errors([[10], [100], [1000]]).shape
        (3, 4)
        """
        n = SAMPLE_SIZE.check_values("n", n)
        if np.shape(n)[1:] not in ((), (1,)) or np.size(n) == 0:
            raise Refusal(f"n must be a number, a list or a column of numbers, not of shape {np.shape(n)}.")
        sizes = np.ravel(n).astype(np.intp)
        errors = self._compute_loss_sums(*draw_validation_statistics(seed, sizes, 1, self.noise)) / sizes[:, None]
        return errors if np.ndim(n) else errors[0]

    def winner(self, errors: Numbers, epsilon: Numbers = 0) -> Numbers:
        """Return the index of the worst candidate whose error is within ε of the minimum.

        Parameters
        ----------
        errors : array_like
            M errors, or F × M.
        epsilon : float or array_like
            The tolerance, or a column of F of them.

        Returns
        -------
        int or ndarray
            One index, or F.

        Examples
        --------
        >>> fit_dictionary(M=3).winner([0.3, 0.1, 0.2])
        1
        """
        return unwrap_scalar(np.where(self.find_admissible_mask(errors, epsilon), self.risks, -1).argmax(axis=-1))

    def find_admissible_mask(self, errors: Numbers, epsilon: Numbers = 0) -> Array:
        """Return the mask of the candidates that `winner` chooses among. It does not depend on the risks."""
        errors, epsilon = NON_NEGATIVE.check_values("errors", errors), NON_NEGATIVE.check_values("epsilon", epsilon)
        if np.shape(errors)[-1:] != self.risks.shape:
            raise Refusal(f"errors must hold {len(self.risks)} values per row, not shape {np.shape(errors)}.")
        if np.shape(epsilon)[-1:] not in ((), (1,)):
            raise Refusal(f"epsilon must be a number or a column of numbers, not of shape {np.shape(epsilon)}.")
        check_shapes(errors=errors, epsilon=epsilon)
        rounding = 1e-14 * self.noise**2  # cancellation in `_compute_loss_sums` must not break a tie
        return compute_admissible_mask(errors, epsilon + rounding)

    def repeat(self, n: int, epsilon: float = 0, trials: int = 1000, seed: int = 0) -> Law:
        """Select on `trials` independent samples, and return the distribution of the winner's excess.

        Parameters
        ----------
        n : int
            The size of each sample, from 1 to 10,000.
        epsilon : float
            The tolerance. The worst candidate that it admits is selected.
        trials : int
            The number of samples, from 1 to 10,000.
        seed : int
            Fixes the samples.

        Examples
        --------
        >>> fit_dictionary(M=1).repeat(30).mean
        0.0
        """
        return self.run_repeats(n, epsilon, trials, seed).law

    def run_repeats(self, n: int, epsilon: float = 0, trials: int = 1000, seed: int = 0) -> Repeats:
        """Run the experiment of `repeat`, and return each candidate's selection frequency too."""
        n, trials = int(SAMPLE_SIZE.check_scalar("n", n)), int(TRIALS.check_scalar("trials", trials))
        epsilon = NON_NEGATIVE.check_scalar("epsilon", epsilon)
        generator = create_seeded_generator(seed, RandomStream.REPEATS)
        block_size = BLOCK_CELLS // max(n, len(GRID))
        wins = np.zeros(len(self.risks))
        for trial_index in range(0, trials, block_size):
            sample_count = min(block_size, trials - trial_index)
            grid_indices, noises = draw_points(generator, (sample_count, n), self.noise)
            counts, sums = compute_grid_statistics(np.arange(sample_count)[:, None], sample_count, grid_indices, noises)
            errors = self._compute_loss_sums(counts, sums, np.vecdot(noises, noises)) / n
            wins += np.bincount(self.winner(errors, epsilon), minlength=len(wins))
        return Repeats(wins / trials, build_law(self.risks, np.arange(len(wins)), wins))

    def _get_display_fields(self) -> dict[str, Any]:
        fields = {"M": len(self.risks), "oracle": self.oracle, "r_star": self.r_star, "L": self.L, "noise": self.noise}
        return fields | {"names": self.names, "risks": self.risks}

    def _draw_validation_points(self, n: int, seed: int) -> tuple[Array, Array]:
        generator = create_seeded_generator(seed, RandomStream.VALIDATION)
        return draw_points(generator, int(SAMPLE_SIZE.check_scalar("n", n)), self.noise)

    def _compute_loss_sums(self, counts: Array, sums: Array, squares: Array) -> Array:
        """Return Σ (residual + noise)² per sample and candidate, from the noise's counts, sums and sum of squares."""
        residuals, squared_residuals = self._residuals
        total = counts @ squared_residuals + 2 * (sums @ residuals) + squares[:, None]
        return np.maximum(total, 0)

    @cached_property
    def _residuals(self) -> tuple[Array, Array]:
        """`truth` − `predictions` and its square, each of shape (201, M)."""
        residuals = (self.truth - self.predictions).T
        return residuals, residuals**2


def fit_dictionary(
    M: int = 10, train: int = 25, noise: float = 0.4, family: str = "polynomials", shape: str = "wave", seed: int = 0
) -> Dictionary:
    """Fit M curves to a separate training sample.

    X is uniform on 201 evenly spaced points of [−1, 1], and Y = f(X) + noise. Predictions are clipped to [−B, B] with
    B = 0.6 + σ. The risk of a model g is exactly mean((g − f)²) + σ²/3. One seed gives independent streams for the
    training sample, `Dictionary.sample` and `Dictionary.repeat`.

    Parameters
    ----------
    M : int
        The number of candidates: up to 12 polynomials, or 200 kernel smoothers or sinusoids.
    train : int
        The number of training points, from 1 to 1,000. A larger number extends the same sample.
    noise : float
        σ, from 0 to 2: the noise is uniform on [−σ, σ]. Another σ rescales the same draws.
    family : {"polynomials", "kernels", "sinusoids"}
        The degrees 0 to M − 1; M bandwidths from 1 down to 0.01; or 0.6·sin(θπx) at M evenly spaced frequencies θ
        from 0.25 to 6, which do not depend on the training sample.
    shape : {"wave", "step", "line"}
        The true curve f: 0.6·sin(1.25πx); −0.6 below 0 and 0.6 from there on; or 0.6x.
    seed : int
        Fixes the training sample.

    Examples
    --------
    >>> dictionary = fit_dictionary(M=3, noise=0, shape="line")
    >>> dictionary.names[dictionary.oracle], round(dictionary.r_star, 12)
    ('degree 1', 0.0)
    """
    model_family = FAMILIES[check_choice("family", family, FAMILIES)]
    truth = SHAPES[check_choice("shape", shape, SHAPES)].copy()
    M = int(make_integer_domain(1, model_family.max_candidates).check_scalar("M", M))
    train, noise = int(TRAINING_SIZE.check_scalar("train", train)), NOISE.check_scalar("noise", noise)

    grid_indices, noises = draw_points(create_seeded_generator(seed, RandomStream.TRAINING), train, noise)
    y = truth[grid_indices] + noises
    counts = np.bincount(grid_indices, minlength=len(GRID))
    sums = np.bincount(grid_indices, y, minlength=len(GRID))
    complexity = model_family.make_complexities(M)
    curves = model_family.fit_curves(complexity, counts, sums)

    B = AMPLITUDE + noise
    # Round, so that equal curves compare equal and the oracle does not depend on platform rounding.
    predictions = np.clip(curves.round(12), -B, B)
    return Dictionary(
        grid=GRID,
        truth=truth,
        predictions=predictions,
        risks=np.mean((predictions - truth) ** 2, axis=1) + noise**2 / 3,
        B=B,
        noise=noise,
        measure=model_family.measure,
        complexity=complexity,
        training_x=GRID[grid_indices],
        training_y=y,
        training_errors=np.mean((predictions[:, grid_indices] - y) ** 2, axis=1),
    )
