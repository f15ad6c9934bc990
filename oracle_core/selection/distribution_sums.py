"""Sums over the minimum loss count, for the exact distribution of the excess.

Candidates of equal risk form a level and share one factor. Arrays have one row per frame. Bernstein's inequality
selects the counts and levels that contribute; the omitted terms sum to less than 1e-15.
"""

from dataclasses import dataclass

import numpy as np

from ..experiment import check_distinct_risk_count
from ..numerics import binomial
from ..numerics.count_ranges import CountSegments
from ..validation import Array

_TAIL_EXPONENT = 42.0  # counts are ignored beyond a tail probability of e⁻⁴² = 6e-19


@dataclass(frozen=True, eq=False)
class RiskLevels:
    """Each frame's distinct risks, ascending, with multiplicities. Padding has risk 1 and multiplicity 0."""

    risks: Array
    multiplicities: Array

    @classmethod
    def from_risks(cls, risks: Array) -> "RiskLevels":
        ordered = np.sort(risks, axis=1)  # NaN goes last
        is_new = np.diff(ordered, axis=1, prepend=-1) > 0
        frame, start = np.nonzero(is_new)
        level = np.cumsum(is_new, axis=1)[frame, start] - 1
        level_count = int(level.max(initial=0)) + 1
        check_distinct_risk_count(level_count)

        levels = np.ones((len(risks), level_count))
        levels[frame, level] = ordered[frame, start]
        candidate_counts = np.count_nonzero(~np.isnan(risks), axis=1)
        starts = np.repeat(candidate_counts[:, None], level_count + 1, axis=1)
        starts[frame, level] = start
        return cls(levels, np.diff(starts, axis=1).astype(float))


def compute_exceedance_probabilities(levels: RiskLevels, n: Array, slack: Array) -> Array:
    """Return, for each level, the probability that the selected candidate has a higher risk.

    Call the candidates up to that level good and the rest bad. The probability is the sum over s of
    P(the smallest good count is s) · P(some bad count is at most s + slack).
    """
    low, high = _compute_min_count_range(levels, n)
    segments = CountSegments.from_ranges(low, high)
    level_counts = _count_relevant_levels(levels, n, segments, slack)
    level_counts[level_counts == 1] = 0  # a segment with no relevant bad level contributes 0
    exceedance = np.zeros(levels.risks.shape)
    for block, depth in segments.iterate_blocks(level_counts):
        block_slack = slack[block.frame]
        log_survival = _compute_log_survival(levels, n, block, block.first, depth)
        if block_slack.any():
            shifted_log_survival = _compute_log_survival(levels, n, block, block.first + block_slack, depth)
        else:
            shifted_log_survival = log_survival
        log_good_survival = np.cumsum(log_survival[:, :-1], axis=1)
        log_bad_survival = np.cumsum(shifted_log_survival[:, :0:-1, 1:], axis=1)[:, ::-1]  # suffix sums
        min_good_pmf = np.diff(-np.expm1(log_good_survival), axis=2)
        min_bad_cdf = -np.expm1(log_bad_survival)
        probability = (min_good_pmf * min_bad_cdf).sum(axis=2)
        # The minimum lies within the range, so if every good count is above it, a bad candidate is selected.
        is_last_segment = block.last == high[block.frame]
        probability[is_last_segment] += np.exp(log_good_survival[is_last_segment, :, -1])
        np.add.at(exceedance[:, : depth - 1], block.frame, probability)
    return exceedance


def compute_mean_min_count(levels: RiskLevels, n: Array) -> Array:
    """Return the expected minimum count, Σ P(every count > s) over s ≥ 0. Terms below the range equal 1."""
    low, high = _compute_min_count_range(levels, n)
    segments = CountSegments.from_ranges(low, high)
    mean = low.copy()
    for block, depth in segments.iterate_blocks(_count_relevant_levels(levels, n, segments, np.zeros(len(n)))):
        log_survival = _compute_log_survival(levels, n, block, block.first, depth)[:, :, 1:]
        np.add.at(mean, block.frame, np.exp(log_survival.sum(axis=1)).sum(axis=1))
    return mean


def _compute_min_count_range(levels: RiskLevels, n: Array) -> tuple[Array, Array]:
    """Return the range that contains each frame's minimum count, up to a negligible probability."""
    cumulative_counts = np.cumsum(levels.multiplicities, axis=1)
    low = binomial.compute_min_count(n, levels.risks[:, 0], _TAIL_EXPONENT + np.log(cumulative_counts[:, -1]))
    # The minimum exceeds a count only if the k best candidates all do, so the exponent is divided by k.
    high = binomial.compute_max_count(n[:, None], levels.risks, _TAIL_EXPONENT / cumulative_counts).min(axis=1)
    return low, high


def _count_relevant_levels(levels: RiskLevels, n: Array, segments: CountSegments, slack: Array) -> Array:
    """Return, per segment, how many levels (at least 1) can have a count ≤ its last count + `slack`."""
    min_counts = binomial.compute_min_count(
        n[:, None], levels.risks, _TAIL_EXPONENT + np.log(np.maximum(levels.multiplicities, 1))
    )
    min_counts[levels.multiplicities == 0] = np.inf
    # Take the suffix minimum, so that the relevant levels form a prefix.
    min_counts = np.minimum.accumulate(min_counts[:, ::-1], axis=1)[:, ::-1]
    limits = segments.last + slack[segments.frame]
    level_counts = [
        min_counts[frame].searchsorted(limit, "right") for frame, limit in zip(segments.frame, limits, strict=True)
    ]
    return np.maximum(np.array(level_counts, dtype=np.intp), 1)


def _compute_log_survival(levels: RiskLevels, n: Array, block: CountSegments, first: Array, depth: int) -> Array:
    """Return log P(every count of a level > s), indexed by segment, level, and s from `first` − 1."""
    risks, multiplicities = levels.risks[block.frame, :depth, None], levels.multiplicities[block.frame, :depth, None]
    window = binomial.CountWindow.from_start(first[:, None, None], block.width, n[block.frame, None, None])
    cdf = window.compute_cdf(risks, window.compute_pmf(risks))
    logs = np.log1p(-np.minimum(cdf, binomial.BELOW_ONE, out=cdf))
    logs *= multiplicities
    return logs
