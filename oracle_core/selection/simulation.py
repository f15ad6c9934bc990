"""Seeded simulation of selection. It draws loss counts, so its cost does not depend on n."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..display import DisplayMixin
from ..experiment import CONSTANT_RISKS, check_experiment, compute_broadcast_shape, compute_constant_predictor_losses
from ..numerics import binomial
from ..numerics.blocks import BLOCK_CELLS
from ..numerics.newton import find_decreasing_roots
from ..sample import create_seeded_generator
from ..validation import Array, Numbers, Refusal, get_first_match, make_integer_domain, unwrap_scalar
from .law import Law, build_law
from .tolerance import select_candidate

TRIALS = make_integer_domain(1, 10**6)
FAILURES = make_integer_domain(0, 10**6)
MAX_DRAWS = 10**8
_DRAW_BATCH_SIZE = 2**19  # 4 MB. Determines the order of the draws: changing it changes every seeded result


@dataclass(frozen=True, eq=False, repr=False)
class Trials(DisplayMixin):
    """The results of repeated selection on independent samples."""

    law: Law
    deviation: Array  # per trial: the maximum of |empirical risk − true risk|


def simulate_excess(risks: Numbers, n: int, epsilon: float = 0, trials: int = 10_000, seed: int = 0) -> Law:
    """Estimate `excess_law` by simulation.

    Parameters
    ----------
    risks, n, epsilon
        As for `excess_law`.
    trials : int, default 10,000
        How many samples to draw: at most 10⁶, and at most 10⁸ for trials × candidates.
    seed : int, default 0
        The same seed gives the same result.

    Returns
    -------
    Law
        The share of the trials that ended in each excess.

    Examples
    --------
    >>> simulate_excess([0.30, 0.34, 0.50], n=20).probability.round(1).tolist()
    [0.5, 0.4, 0.1]
    """
    return run_trials(risks, n, epsilon, trials, seed).law


def run_trials(risks: Numbers, n: int, epsilon: float = 0, trials: int = 10_000, seed: int = 0) -> Trials:
    """Repeat the selection on independent Bernoulli losses."""
    risks, n, epsilon = check_experiment(risks, n, epsilon)
    generator = create_count_sampler(seed)

    def draw_counts(size: int) -> Array:
        # Candidate-major order: NumPy reinitializes its sampler whenever the probability changes.
        counts = np.zeros((len(risks), size), np.int64)
        has_positive_risk = risks > 0  # a risk of 0 consumes no random numbers
        counts[has_positive_risk] = generator.binomial(
            n, risks[has_positive_risk, None], (has_positive_risk.sum(), size)
        )
        return counts.T

    return _run_batches(draw_counts, risks, n, epsilon, trials)


def run_constant_predictor_trials(n: int, epsilon: float = 0, trials: int = 10_000, seed: int = 0) -> Trials:
    """Repeat the selection among the predictors 0, 1/2 and 1."""
    risks, n, epsilon = check_experiment(CONSTANT_RISKS, n, epsilon)
    generator = create_count_sampler(seed)

    def draw_counts(size: int) -> Array:
        return compute_constant_predictor_losses(generator.binomial(n, 0.5, (size, 1)).astype(np.int64), n)

    return _run_batches(draw_counts, risks, n, epsilon, trials)


def compute_failure_interval(failures: Numbers, trials: Numbers) -> tuple[Numbers, Numbers]:
    """Compute the 95% Clopper–Pearson interval of a failure rate, to 1e-10 relative. Arguments broadcast.

    Parameters
    ----------
    failures, trials : int or array
        How many trials failed, and of how many: at most 10⁶.

    Returns
    -------
    low, high : float or array

    Examples
    --------
    >>> [round(end, 5) for end in compute_failure_interval(0, 2000)]
    [0.0, 0.00184]
    """
    failures, trials = FAILURES.check_values("failures", failures), TRIALS.check_values("trials", trials)
    shape = compute_broadcast_shape(failures=failures, trials=trials)
    if np.any(failures > trials):
        raise Refusal(f"failures must be at most trials, not {get_first_match(failures > trials, failures):,.0f}.")
    failures, trials = np.broadcast_to(failures, shape).ravel(), np.broadcast_to(trials, shape).ravel()

    # Both ends are solved together: P(S ≤ failures − 1) = 97.5% at the low one, P(S ≤ failures) = 2.5% at the high.
    n = np.tile(trials, 2)
    count = np.clip(np.concatenate([failures - 1, failures]), 0, n - 1)
    level, z = np.repeat([0.975, 0.025], len(trials)), np.repeat([-1.96, 1.96], len(trials))

    def compute_residual(indices: Array, rate: Array) -> tuple[Array, Array]:
        k, size = count[indices], n[indices]
        slope = -binomial.compute_pmf(k, size, rate) * (size - k) / (1 - rate)
        return (binomial.compute_cdf(k, size, rate) - level[indices]) / 0.025, slope / 0.025

    middle = count + 0.5
    wilson = (middle + z**2 / 2 + z * np.sqrt(middle * (1 - middle / n) + z**2 / 4)) / (n + z**2)
    low, high = np.split(find_decreasing_roots(compute_residual, wilson, np.ones(len(n))), 2)
    low[failures == 0] = 0
    high[failures == trials] = 1
    return unwrap_scalar(low.reshape(shape)), unwrap_scalar(high.reshape(shape))


def create_count_sampler(seed: int) -> np.random.RandomState:
    """Create a `RandomState`, whose stream is stable across NumPy releases, unlike `Generator.binomial`."""
    return np.random.RandomState(create_seeded_generator(seed).bit_generator)


def _run_batches(draw_counts: Callable[[int], Array], risks: Array, n: int, epsilon: float, trials: int) -> Trials:
    """Run `trials` selections. `draw_counts(size)` returns loss sums of shape (size, M)."""
    trials = int(TRIALS.check_scalar("trials", trials))
    if trials * len(risks) > MAX_DRAWS:
        raise Refusal(f"trials × candidates must be at most {MAX_DRAWS:,}, not {trials:,} × {len(risks):,}.")
    draw_batch_size, selection_batch_size = max(1, _DRAW_BATCH_SIZE // len(risks)), max(1, BLOCK_CELLS // len(risks))
    selected_indices, deviation = [], []
    for trial_index in range(0, trials, draw_batch_size):
        counts = draw_counts(min(draw_batch_size, trials - trial_index))
        for start in range(0, len(counts), selection_batch_size):
            empirical = counts[start : start + selection_batch_size] / n
            selected_indices.append(select_candidate(empirical, risks, epsilon))
            deviation.append(np.abs(empirical - risks).max(axis=1))
        del counts  # free before the next draw, which halves the peak memory
    return Trials(build_law(risks, np.concatenate(selected_indices), np.ones(trials)), np.concatenate(deviation))
