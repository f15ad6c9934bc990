"""The data distribution: X uniform on `GRID`, and Y = f(X) + uniform noise."""

from enum import IntEnum

import numpy as np

from ..sample import create_seeded_generator
from ..validation import Array
from .families import AMPLITUDE, GRID

SHAPES = {
    "wave": AMPLITUDE * np.sin(1.25 * np.pi * GRID),
    "step": np.where(GRID < 0, -AMPLITUDE, AMPLITUDE),
    "line": AMPLITUDE * GRID,
}


class RandomStream(IntEnum):
    """Identifiers of the independent random streams derived from one seed."""

    TRAINING = 0
    VALIDATION = 1
    REPEATS = 2


def draw_points(generator: np.random.Generator, size: int | tuple[int, int], noise: float) -> tuple[Array, Array]:
    """Draw each point's grid index and noise.

    Each point consumes one uniform variate on [0, 201), whose integer and fractional parts are independent and uniform.
    A larger `size` therefore extends the same sample, and no draw depends on the platform's integer width.
    """
    uniform = len(GRID) * generator.random(size)
    integer_part = np.floor(uniform)
    fraction = uniform - integer_part
    return integer_part.astype(np.intp), (fraction - 0.5) * (2 * noise)


def compute_grid_statistics(
    group_indices: Array, group_count: int, grid_indices: Array, noises: Array
) -> tuple[Array, Array]:
    """Return the point counts and the noise sums by group and grid point, each of shape (group_count, 201)."""
    cells = (group_indices * len(GRID) + grid_indices).ravel()
    counts = np.bincount(cells, minlength=group_count * len(GRID))
    sums = np.bincount(cells, noises.ravel(), minlength=group_count * len(GRID))
    return counts.reshape(group_count, len(GRID)).astype(float), sums.reshape(group_count, len(GRID))


def draw_validation_statistics(seed: int, sizes: Array, trials: int, noise: float) -> tuple[Array, Array, Array]:
    """Return the grid counts, the grid sums of the noise and its sum of squares, with a row per size and trial.

    The first n points of a trial form its sample of size n.
    """
    distinct_sizes, size_indices = np.unique(sizes, return_inverse=True)
    generator = create_seeded_generator(seed, RandomStream.VALIDATION)
    grid_indices, noises = draw_points(generator, (distinct_sizes[-1], trials), noise)
    first_size_indices = distinct_sizes.searchsorted(np.arange(distinct_sizes[-1]), side="right")
    groups = first_size_indices[:, None] * trials + np.arange(trials)
    counts, sums = (
        table.reshape(len(distinct_sizes), -1).cumsum(axis=0)[size_indices].reshape(-1, len(GRID))
        for table in compute_grid_statistics(groups, len(distinct_sizes) * trials, grid_indices, noises)
    )
    return counts, sums, np.cumsum(noises**2, axis=0)[sizes - 1].ravel()
