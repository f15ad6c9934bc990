"""Replaces a sample of values x ≤ 1 with a few weighted points that have the same mean of log(1 − s·x) for every s.

A confidence bound depends on its sample only through that mean, so each further bound costs no pass over the rows.
"""

import math

import numpy as np

from ..numerics.blocks import BLOCK_CELLS
from ..validation import Array

_STRIP_HALF_WIDTH = 3.0  # below π
_QUADRATURE_TOLERANCE = 1e-14
# Larger values count as 1, since floats cannot place nodes among them. That raises a bound by at most 1 − _MAX_NODE.
_MAX_NODE = 1 - 1e-10


def compress_samples(samples: Array) -> tuple[Array, Array]:
    """Return points and their weights for each row of `samples`. The result does not depend on the order in a row."""
    ordered = np.minimum(samples, 1.0)
    ordered.sort(axis=1)
    size = ordered.shape[1]
    is_new = np.ones(ordered.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    distinct_count = max(np.count_nonzero(row) for row in is_new)
    quadrature = _ChebyshevQuadrature(ordered)
    if 2 * quadrature.node_count < distinct_count:
        return quadrature.compute_points_and_weights()
    if 2 * distinct_count > size:
        return ordered, np.full(ordered.shape, 1 / size)
    points, counts = np.zeros((2, len(ordered), distinct_count))  # differences of 0/1 losses take only three values
    for index, row in enumerate(ordered):
        starts = np.flatnonzero(is_new[index])
        points[index, : len(starts)] = row[starts]
        counts[index, : len(starts)] = np.append(starts[1:], size) - starts
    return points, counts / size


class _ChebyshevQuadrature:
    """Averages over each sorted sample the polynomial that interpolates a function at Chebyshev nodes in log(1 − x).

    With t = log(1 − x), the function is log(1 − s + s·exp t). For every s in (0, 1) it is analytic in the strip
    |Im t| < π, and its derivative is at most 1/sin 3 in modulus where |Im t| ≤ 3. On an interval of half-width h, the
    error with k nodes therefore falls as exp(−k·asinh(3/h)), uniformly in s. That takes 13 nodes for |x| ≤ 0.2, and
    never more than 132. Weights may be negative. The values equal to 1 form a point of their own.
    """

    def __init__(self, ordered: Array) -> None:
        self.ordered = ordered
        self.one_counts = np.array([len(row) - row.searchsorted(_MAX_NODE, "right") for row in ordered])
        self.smallest = np.minimum(ordered[:, :1], _MAX_NODE)
        largest = np.minimum(ordered[np.arange(len(ordered)), -1 - self.one_counts % ordered.shape[1]], _MAX_NODE)
        self.max_log = np.log1p(-self.smallest)
        self.half_width = np.maximum((self.max_log - np.log1p(-largest[:, None])) / 2, 1e-300)
        decay_rate = math.asinh(_STRIP_HALF_WIDTH / self.half_width.max())
        self.node_count = 2 * math.ceil(1 - math.log(_QUADRATURE_TOLERANCE) / decay_rate / 2)

    def compute_points_and_weights(self) -> tuple[Array, Array]:
        size = self.ordered.shape[1]
        blocks = np.array_split(self.ordered, math.ceil(self.ordered.size / BLOCK_CELLS), axis=1)
        sums = np.sum([self._sum_polynomials(block) for block in blocks], axis=0) - self.one_counts[:, None]
        sums[:, 1:] *= 2
        angles = (np.arange(self.node_count) + 0.5) * (math.pi / self.node_count)
        counts = np.einsum("ik,jk->ij", sums, np.cos(np.outer(angles, np.arange(self.node_count)))) / self.node_count
        nodes = -np.expm1(self.max_log - self.half_width * (1 - np.cos(angles)))
        points = np.column_stack([nodes, self.one_counts > 0])
        return points, np.column_stack([counts, self.one_counts]) / size

    def _sum_polynomials(self, values: Array) -> Array:
        """Return the sums of the Chebyshev polynomials T₀, T₁, … over each row, in `node_count` columns.

        The identity T(j + k) = 2·T(j)·T(k) − T(j − k) gives two sums for each step of the recurrence.
        """
        if self.one_counts.any():  # move them to the position 1, where each adds 1 to every sum
            values = np.where(values > _MAX_NODE, self.smallest, values)
        positions = 1 - (self.max_log - np.log1p(-values)) / self.half_width
        sums = np.empty((len(values), self.node_count))
        sums[:, 0], sums[:, 1] = values.shape[1], positions.sum(axis=1)
        previous, current, doubled = np.ones(values.shape), positions, 2 * positions
        for degree in range(2, self.node_count, 2):
            following = doubled * current
            following -= previous
            sums[:, degree] = 2 * np.einsum("ij,ij->i", current, current) - sums[:, 0]
            sums[:, degree + 1] = 2 * np.einsum("ij,ij->i", current, following) - sums[:, 1]
            previous, current = current, following
        return sums
