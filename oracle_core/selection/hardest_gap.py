"""The hardest gap: the largest excess at which tied rivals are still selected with probability δ."""

import math
from dataclasses import dataclass

import numpy as np

from ..experiment import SAMPLE_SIZE, compute_broadcast_shape, compute_slack_count
from ..numerics import binomial
from ..numerics.binomial import BELOW_ONE, CountWindow
from ..numerics.blocks import BLOCK_CELLS, select_rows
from ..numerics.count_ranges import CountSegments
from ..numerics.newton import find_decreasing_roots
from ..validation import COUNT, NON_NEGATIVE, OPEN_UNIT_INTERVAL, UNIT_INTERVAL, Array, Numbers, unwrap_scalar

_TAIL_EXPONENT = 28.0  # the oracle's counts are ignored where they add less than e⁻²⁸ = 7e-13 of δ


def hardest_gap(n: Numbers, M: Numbers, delta: Numbers, r_star: Numbers, epsilon: Numbers = 0) -> Numbers:
    """Return the largest g at which one of M − 1 rivals of risk R* + g is selected with probability δ.

    Losses are independent and 0 or 1, and the worst candidate that ε admits is selected. Arguments broadcast.
    The error is about 1e-11 relative, or 1e-15 if that is larger; it grows as δ nears 1 (1e-6 at δ = 1 − 1e-9).

    Parameters
    ----------
    n : int or array
        The sample size, up to 10⁶.
    M : int or array
        The number of candidates, the oracle included.
    delta : float or array
        The probability with which a rival must win.
    r_star : float or array
        The oracle's risk, from 0 to 1.
    epsilon : float or array, default 0
        The optimization tolerance.

    Returns
    -------
    float or array
        From 0, if not even rivals as good as the oracle win that often, to 1 − R*.

    Examples
    --------
    >>> round(hardest_gap(n=200, M=8, delta=0.05, r_star=0.3), 8)
    0.11432154
    >>> hardest_gap(n=200, M=[1, 8], delta=0.05, r_star=0.3).round(4).tolist()
    [0.0, 0.1143]
    """
    parameters = {
        "n": SAMPLE_SIZE.check_values("n", n),
        "M": COUNT.check_values("M", M),
        "delta": OPEN_UNIT_INTERVAL.check_values("delta", delta),
        "r_star": UNIT_INTERVAL.check_values("r_star", r_star),
        "epsilon": NON_NEGATIVE.check_values("epsilon", epsilon),
    }
    shape = compute_broadcast_shape(**parameters)
    n, M, delta, r_star, epsilon = (np.broadcast_to(value, shape).ravel() for value in parameters.values())
    problems = _GapProblems(n, M - 1, delta, r_star, compute_slack_count(n, epsilon))

    # At the maximum gap a rival's count is n, so it is admissible only if the oracle's count is at least n − slack.
    wins_at_max_gap = binomial.compute_upper_tail(n - problems.slack, n, r_star) >= delta
    gaps = np.where(M > 1, 1 - r_star, 0)
    unsolved = np.flatnonzero((M > 1) & ~wins_at_max_gap)
    for group in problems.split_into_blocks(unsolved):
        gaps[group] = _GapEquations(select_rows(problems, group)).solve_gaps()
    return unwrap_scalar(gaps.reshape(shape))


@dataclass(frozen=True, eq=False)
class _GapProblems:
    """Parameters of an oracle against tied rivals. Every field has one element per frame."""

    n: Array
    rival_count: Array
    delta: Array
    r_star: Array
    slack: Array

    def compute_oracle_range(self) -> tuple[Array, Array]:
        """Return the range of the oracle's count to sum over. A smaller δ extends the upper end."""
        low = binomial.compute_min_count(self.n, self.r_star, _TAIL_EXPONENT)
        return low, binomial.compute_max_count(self.n, self.r_star, _TAIL_EXPONENT - np.log(self.delta))

    def split_into_blocks(self, frames: Array) -> list[Array]:
        """Split the indices `frames` into groups that sum over about `BLOCK_CELLS` counts each."""
        low, high = select_rows(self, frames).compute_oracle_range()
        block = np.cumsum(high - low + 1) // BLOCK_CELLS
        return [frames[block == block_index] for block_index in np.unique(block)]

    def estimate_gap(self) -> Array:
        """Return an initial guess for Newton's method, from the union bound on normal tails."""
        log_odds = np.log(self.rival_count) - np.log(self.delta)
        z = np.sqrt(np.maximum(2 * log_odds - np.log1p(4 * np.pi * log_odds), log_odds / 10))
        risk = np.minimum(self.r_star + self.slack / self.n, 1)
        variance = self.r_star * (1 - self.r_star) + risk * (1 - risk)
        gap = (self.slack + z * np.sqrt(self.n * variance) + z**2 * (1 - risk) / 4) / self.n
        return np.minimum(gap, 0.9 * (1 - self.r_star))  # Newton's method converges slowly from a risk near 1


class _GapEquations:
    """δ = Σ P(the oracle's count is s) · P(some rival's count is at most s + slack), for each frame."""

    def __init__(self, problems: _GapProblems) -> None:
        """Precompute the terms that do not depend on the gap, with one row per count segment."""
        segments = CountSegments.from_ranges(*problems.compute_oracle_range())
        frame, first = segments.frame[:, None], segments.first[:, None]
        self.problems = problems
        self.frame = segments.frame
        oracle_window = CountWindow.from_start(first, segments.width, problems.n[frame])
        self.oracle_pmf = oracle_window.compute_pmf(problems.r_star[frame])
        self.rival_window = CountWindow.from_start(first + problems.slack[frame], segments.width, problems.n[frame])

    def solve_gaps(self) -> Array:
        problems = self.problems
        # At gap 0 a rival wins with probability at least (M − 1)/M, by symmetry. Only a larger δ needs a check.
        has_root = problems.delta <= problems.rival_count / (problems.rival_count + 1)
        undecided = np.flatnonzero(~has_root)
        if undecided.size:
            probability, _ = self.compute_win_probability(undecided, np.zeros(len(undecided)))
            has_root[undecided] = probability >= problems.delta[undecided]
        max_gap = np.where(has_root, 1 - problems.r_star, 0)
        return find_decreasing_roots(self.compute_residual, problems.estimate_gap(), max_gap)

    def compute_residual(self, indices: Array, gap: Array) -> tuple[Array, Array]:
        """Return the residual of win probability = δ, and its derivative, on the nearly linear scale √−log."""
        probability, slope = self.compute_win_probability(indices, gap)
        probability = np.clip(probability, math.ulp(0), BELOW_ONE)
        root_log, target_root_log = np.sqrt(-np.log(probability)), np.sqrt(-np.log(self.problems.delta[indices]))
        with np.errstate(over="ignore"):
            return 1 - root_log / target_root_log, slope / probability / (2 * root_log * target_root_log)

    def compute_win_probability(self, indices: Array, gap: Array) -> tuple[Array, Array]:
        """Return P(a rival is selected) and its derivative in `gap`, for the ascending frame `indices`."""
        rival_count = self.problems.rival_count[indices]
        risk = np.minimum(self.problems.r_star[indices] + gap, BELOW_ONE)
        rows = np.flatnonzero(np.isin(self.frame, indices))
        problem_index = np.searchsorted(indices, self.frame[rows])
        rival_window, oracle_pmf = select_rows(self.rival_window, rows), self.oracle_pmf[rows]

        rival_pmf = rival_window.compute_pmf(risk[problem_index, None])
        rival_cdf = np.minimum(rival_window.compute_cdf(risk[problem_index, None], rival_pmf)[:, 1:], BELOW_ONE)
        min_rival_cdf = -np.expm1(rival_count[problem_index, None] * np.log1p(-rival_cdf))
        probability = np.bincount(problem_index, (oracle_pmf * min_rival_cdf).sum(axis=1))

        # As the risk p grows, P(S ≤ k) falls at the rate P(S = k) · (n − k) / (1 − p).
        cdf_decrease = rival_pmf * (rival_window.n - rival_window.first - rival_window.offsets)
        others_survival = (1 - min_rival_cdf) / (1 - rival_cdf)
        decrease = np.bincount(problem_index, (oracle_pmf * cdf_decrease * others_survival).sum(axis=1))
        return probability, -decrease * rival_count / (1 - risk)
