"""The certified excess as a function of the number of rows, with a bootstrap range."""

import math
from dataclasses import dataclass

import numpy as np

from ..display import DisplayMixin
from ..sample import create_seeded_generator
from ..validation import Array
from .confidence_bounds import compute_bound_at_fraction
from .loss_table import LossTable

RESAMPLE_COUNT = 200
_QUANTILES = (0.05, 0.95)
_MAX_BLOCK_COUNT = 256
_FRACTION_RATIO = 1.25  # a grid with this ratio overestimates a bound's margin by less than 1%
_LARGE_FRACTIONS = 1 - np.array([0.2, 0.1, 0.04, 0.01, 2.0**-40])


@dataclass(frozen=True, eq=False, repr=False)
class Projection(DisplayMixin):
    """The excess that more rows like these would certify for the same pick: an estimate, not a guarantee.

    Attributes
    ----------
    row_counts : ndarray
        The numbers of rows, in total, as floats.
    excess : ndarray
        The certified excess at each, if the table kept exactly its present distribution.
    lower, upper : ndarray
        The 5% and 95% quantiles of that excess over bootstrap resamples of the rows.
    rows_range : tuple or None
        The same quantiles of the rows needed for the target; None without a target. An end is None if it is above
        the largest of `row_counts`, or if no number of rows suffices.
    """

    row_counts: Array
    excess: Array
    lower: Array
    upper: Array
    rows_range: tuple[int | None, int | None] | None


def compute_projection(
    table: LossTable, pick: int, log_threshold: float, row_counts: Array, target: float | None, seed: int
) -> Projection:
    """Project the certificate of `pick` to `row_counts`, from validated arguments. `log_threshold` is log(1/α)."""
    levels = log_threshold / row_counts
    bootstrap = _Bootstrap(table, levels, seed)
    relative_target = min((target or 0) / table.L, 1)
    excesses, max_levels = np.zeros((RESAMPLE_COUNT, len(levels))), np.full(RESAMPLE_COUNT, np.inf)
    for rival in np.delete(np.arange(table.M), pick).tolist():
        leads, rival_levels = bootstrap.bound_difference(pick, rival, relative_target)
        if table.best not in (pick, rival):
            leads_over_best, exclusion_levels = bootstrap.bound_difference(table.best, rival, 0)
            leads[leads_over_best <= 0] = 0
            rival_levels = np.maximum(rival_levels, exclusion_levels)
        excesses, max_levels = np.maximum(excesses, leads), np.minimum(max_levels, rival_levels)

    rows_range = None
    if target is not None:
        min_rows, max_rows = (
            math.ceil(log_threshold / level) if level >= levels.min() else None
            for level in np.quantile(max_levels, _QUANTILES)[::-1]
        )
        rows_range = (1, 1) if target >= table.L else (min_rows, max_rows)
    lower, upper = table.L * np.minimum(np.quantile(excesses, _QUANTILES, axis=0), 1)
    excess = np.maximum(table.compute_leads(pick, levels)[0].max(axis=0), 0)
    return Projection(row_counts, excess, lower, upper, rows_range)


class _Bootstrap:
    """Confidence bounds on `RESAMPLE_COUNT` resamples of a table, for the cost of one pass per bet fraction.

    A bound depends on the rows only through mean log(1 − s·x). That mean is tabulated on a fixed grid of bet fractions
    s, by block of rows, so a resample is a weighted sum. Rows are assigned to at most `_MAX_BLOCK_COUNT` blocks at
    random, which makes resampling blocks equivalent to resampling rows.
    """

    def __init__(self, table: LossTable, levels: Array, seed: int) -> None:
        self.table, self.levels = table, levels
        generator = create_seeded_generator(seed)  # only uniform floats: integer draws depend on the platform
        block_count = min(table.n, _MAX_BLOCK_COUNT)
        self.row_order = np.argsort(generator.random(table.n))
        block_edges = np.linspace(0, table.n, block_count + 1).round().astype(np.intp)
        self.block_starts = block_edges[:-1]
        draws = (block_count * generator.random((RESAMPLE_COUNT, block_count))).astype(np.intp)
        counts = np.array([np.bincount(row, minlength=block_count) for row in draws], dtype=float)
        self.weights = counts / (counts @ np.diff(block_edges))[:, None]
        # The optimal fraction is about √(2·level/variance), and the variance is at most 1.
        min_fraction = min(math.sqrt(levels.min()), 0.5) / 2
        small_fractions = np.exp(np.arange(math.log(min_fraction), math.log(0.8), math.log(_FRACTION_RATIO)))
        self.fractions = np.concatenate([small_fractions, _LARGE_FRACTIONS])

    def bound_difference(self, model: int, rival: int, target: float) -> tuple[Array, Array]:
        """Return U of (ℓ_model − ℓ_rival)/L by resample and level, and the largest level with U ≤ `target`."""
        differences = (self.table.columns[model] - self.table.columns[rival])[self.row_order] / self.table.L
        block_sums = [np.add.reduceat(np.log1p(-s * differences), self.block_starts) for s in self.fractions]
        mean_logs = np.array(block_sums) @ self.weights.T  # shape (fractions, resamples)
        fractions = self.fractions[:, None]
        bounds = compute_bound_at_fraction(mean_logs[..., None], self.levels, fractions[..., None])
        return bounds.min(axis=0), (mean_logs - np.log1p(-fractions * target)).max(axis=0)
