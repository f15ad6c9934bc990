"""Links store seeds, so seeded output must not change. Each algorithm is reimplemented with NumPy and SciPy."""

import numpy as np
import pytest
from scipy.stats import beta, binom

from oracle_core import Refusal
from oracle_core.sample import draw_constant_predictors, draw_sample
from oracle_core.selection.simulation import compute_failure_interval, run_constant_predictor_trials, run_trials


def test_draw_sample_matches_shuffle_and_scipy_ppf():
    random = np.random.default_rng(0)
    for seed in [*range(300), 2**32 - 1]:
        n, M = int(10 ** random.uniform(0, 6)), int(10 ** random.uniform(0, 3))
        risks = random.random(M).round(random.choice([1, 2, 16]))
        uniforms, sort_keys = np.random.default_rng(seed).random((M, 2)).T
        shuffled = np.sort(risks)[sort_keys.argsort().argsort()]
        sample = draw_sample(risks, n, seed)
        np.testing.assert_array_equal(sample.risks, shuffled)
        np.testing.assert_array_equal(sample.empirical, binom.ppf(1 - uniforms, n, shuffled) / n)


def test_draw_constant_predictors_matches_scipy_ppf():
    for seed in range(20):
        ones = binom.ppf(1 - np.random.default_rng(seed).random(), 30, 0.5)
        assert draw_constant_predictors(30, seed).empirical.tolist() == [ones / 30, 0.25, (30 - ones) / 30]


def test_run_trials_draws_in_candidate_major_order():
    risks, random = np.linspace(0.3, 0.4, 1000), np.random.default_rng(6)
    counts = np.concatenate([random.binomial(50, risks[:, None], (1000, size)).T for size in (524, 76)])
    selected_indices = [np.flatnonzero(row <= row.min() + 1)[-1] for row in counts]
    trials = run_trials(risks, 50, 0.02, trials=600, seed=6)
    np.testing.assert_array_equal(trials.law.probability, np.bincount(selected_indices, minlength=1000) / 600)
    np.testing.assert_array_equal(trials.deviation, np.abs(counts / 50 - risks).max(axis=1))


def test_constant_predictor_trials_match_numpy_draws():
    ones = np.random.default_rng(6).binomial(8, 0.5, 500)
    trials = run_constant_predictor_trials(8, trials=500, seed=6)
    assert trials.law.probability[1] == np.mean((ones <= 2) | (ones >= 6))
    np.testing.assert_array_equal(trials.deviation, np.abs(ones / 8 - 0.5))


@pytest.mark.parametrize("trials", [1, 2, 30, 2000, 10**6])
def test_failure_interval_matches_beta_quantiles(trials):
    failures = np.unique(np.r_[np.linspace(0, trials, 200).round(), 1, trials - 1])
    low, high = compute_failure_interval(failures, trials)
    assert low[0] == 0 and high[-1] == 1
    nonzero_failures, partial_failures = failures[1:], failures[:-1]
    np.testing.assert_allclose(low[1:], beta.ppf(0.025, nonzero_failures, trials - nonzero_failures + 1), rtol=1e-10)
    np.testing.assert_allclose(high[:-1], beta.ppf(0.975, partial_failures + 1, trials - partial_failures), rtol=1e-10)


def test_failure_interval_rejects_failures_above_trials():
    with pytest.raises(Refusal, match="failures must be at most trials"):
        compute_failure_interval(5, 4)
