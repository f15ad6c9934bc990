"""Model families. Each produces M curves on `GRID`, in order of increasing complexity."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..validation import Array

GRID = np.arange(-100, 101) / 100
GRID.flags.writeable = False  # shared by every `Dictionary`

AMPLITUDE = 0.6  # bound on |f| for every true curve, and the amplitude of the sinusoids
MAX_BANDWIDTH = 1.0
MIN_BANDWIDTH = 0.01  # the grid spacing
_OFFSETS = np.arange(-200, 201) / 100  # all differences between two grid points
_RESIDUAL_TOLERANCE = 1e-13  # smaller residuals are rounding error


@dataclass(frozen=True)
class ModelFamily:
    """A family of models indexed by one complexity parameter."""

    measure: str  # name of the complexity parameter
    max_candidates: int
    make_complexities: Callable[[int], Array]  # M -> the M parameter values
    fit_curves: Callable[[Array, Array, Array], Array]  # (complexities, counts, sums) -> a curve for each


def fit_polynomials(degrees: Array, counts: Array, sums: Array) -> Array:
    """Fit least-squares polynomials of degree 0, 1, 2, …, one row per degree.

    `counts` and `sums` hold the number of training points and the sum of their responses at each grid point. Each
    degree adds a basis polynomial orthogonal to the previous ones on the training points, which stays well conditioned
    when the points are few or close together.
    """
    weights = counts / counts.sum()
    residual = sums / np.maximum(counts, 1)
    is_observed = counts > 0
    distinct_count = int(is_observed.sum())
    basis = np.ones((len(degrees), len(GRID)))
    components = np.zeros_like(basis)
    # Once a polynomial interpolates the training points, higher degrees repeat it.
    for degree in range(min(len(degrees), distinct_count)):
        if degree > 0:
            basis[degree] = _compute_next_basis_polynomial(basis[:degree], weights)
        components[degree] = (weights * residual).dot(basis[degree]) * basis[degree]
        residual -= components[degree]
        if np.abs(residual[is_observed]).max() < _RESIDUAL_TOLERANCE:
            break
    return components.cumsum(axis=0)


def _compute_next_basis_polynomial(basis: Array, weights: Array) -> Array:
    """Return the polynomial of the next degree that is orthonormal to the rows of `basis` under `weights`."""
    polynomial = GRID * basis[-1]
    for _ in range(2):  # reorthogonalize to remove rounding error
        projections = basis.dot(weights * polynomial)
        polynomial -= projections.dot(basis)
    return polynomial / np.sqrt(weights.dot(polynomial * polynomial))


def fit_kernels(bandwidths: Array, counts: Array, sums: Array) -> Array:
    """Fit Nadaraya–Watson smoothers, one row per bandwidth h.

    The kernel is 1/cosh(πd/2h), whose standard deviation is h. A narrow Gaussian kernel would underflow to 0 for every
    training point in the middle of a wide gap.
    """
    weights = 1 / np.cosh(np.pi / 2 * _OFFSETS / bandwidths[:, None])
    return (weights @ _build_offset_matrix(sums)) / (weights @ _build_offset_matrix(counts))


def _build_offset_matrix(values: Array) -> Array:
    """Return `values` shifted by each offset (rows) at each grid point (columns), with 0 outside the grid."""
    padding = np.zeros(len(GRID) - 1)
    padded = np.concatenate([padding, values, padding])
    return sliding_window_view(padded, len(GRID)).copy()  # a matrix product is slow on a view


def compute_sinusoids(frequencies: Array, counts: Array, sums: Array) -> Array:
    """Return 0.6·sin(θπx) on the grid, one row per frequency θ. The training statistics are unused."""
    return AMPLITUDE * np.sin(frequencies[:, None] * np.pi * GRID)


FAMILIES = {
    "polynomials": ModelFamily("degree", 12, np.arange, fit_polynomials),
    "kernels": ModelFamily("bandwidth", 200, lambda M: np.geomspace(MAX_BANDWIDTH, MIN_BANDWIDTH, M), fit_kernels),
    "sinusoids": ModelFamily("frequency", 200, lambda M: np.linspace(0.25, 6, M), compute_sinusoids),
}
