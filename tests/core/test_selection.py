"""The exact law, the hardest gap and the simulation, against reference values and enumeration."""

import itertools
import math
import subprocess
import sys
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom, binomtest

import oracle_core as core
from oracle_core import excess_law, hardest_gap, simulate_excess
from oracle_core.sample import draw_sample
from oracle_core.selection.simulation import compute_failure_interval, run_constant_predictor_trials

TIED_RISKS = [0.3] + [0.35] * 7


def enumerate_law(risks, n, epsilon):
    law = dict.fromkeys(sorted(set(risks)), 0.0)
    for counts in itertools.product(range(n + 1), repeat=len(risks)):
        probability = math.prod(math.comb(n, s) * r**s * (1 - r) ** (n - s) for s, r in zip(counts, risks, strict=True))
        law[max(r for s, r in zip(counts, risks, strict=True) if s - min(counts) <= n * Fraction(str(epsilon)))] += (
            probability
        )
    return list(law.values())


def test_laws_match_reference_values():
    law = excess_law([0.30, 0.34, 0.50], 20)
    assert law.excess == approx([0, 0.04, 0.2])
    assert law.probability == approx([0.5141399355, 0.4248463214, 0.0610137431], abs=5e-11)
    assert law.mean == approx(0.04 * 0.4248463214 + 0.2 * 0.0610137431)
    assert law.quantile([0, 0.5, 0.9, 0.95, 1]) == approx([0, 0, 0.04, 0.2, 0.2])
    assert law.exceeds([0.04, 0.2]) == approx([0.0610137431, 0])
    loose = excess_law([0.30, 0.34, 0.50], 20, 0.1)
    assert loose.probability == approx([0.2475266289, 0.5486629034, 0.2038104677], abs=5e-11)
    assert excess_law(TIED_RISKS, 200).exceeds(0) == approx(0.4709668279, abs=5e-11)
    assert excess_law(TIED_RISKS, 200, 0.01).exceeds(0) == approx(0.5746647341, abs=5e-11)
    assert hardest_gap(200, 8, 0.05, 0.3) == approx(0.11432154, abs=5e-9)
    assert core.mean_smallest_risk([0.5] * 8, 200) == approx(0.4497144, abs=5e-8)
    assert core.mean_smallest_risk([0.5] * 1000, 200) == approx(0.3858733, abs=5e-8)
    assert core.constant_predictors_law(100).exceeds(0) == approx(5.636e-7, abs=5e-11)


@pytest.mark.parametrize(
    ("risks", "n", "epsilon"),
    [
        ([0.4], 5, 0),
        ([0.5, 0.2, 0.5, 0.2], 6, 0),
        ([0, 0.3, 1], 8, 0.25),
        ([0, 1], 3, 1),
        ([0.9, 0.99, 1], 1, 0),
        ([0.1, 0.6, 0.7], 10, 5),
        ([0.2, 0.5], 100, 0.29),
    ],
)
def test_law_and_simulation_match_enumeration(risks, n, epsilon):
    expected = enumerate_law(risks, n, epsilon)
    assert excess_law(risks, n, epsilon).probability == approx(expected, abs=1e-13)
    assert simulate_excess(risks, n, epsilon, trials=40_000).probability == approx(expected, abs=0.01)


def test_law_at_large_n_matches_direct_sum():
    n, counts = 10**6, np.arange(290_000, 310_000)
    expected = binom.pmf(counts, n, 0.3) @ (1 - binom.sf(counts + 100, n, 0.301) ** 9)
    assert excess_law([0.3] + [0.301] * 9, n, 1e-4).exceeds(0) == approx(expected, rel=1e-10)


def test_maximum_size_has_bounded_memory_and_matches_simulation():
    risks = np.linspace(0.5, 0.502, 1000)
    tracemalloc.start()
    exact, sampled = excess_law(risks, 10**6), simulate_excess(risks, 10**6, trials=4000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6 and exact.probability.sum() == approx(1)
    assert np.abs(np.cumsum(exact.probability - sampled.probability)).max() < 0.03


@pytest.mark.parametrize("function", [excess_law, simulate_excess])
def test_arguments_beyond_limits_are_rejected(function):
    with pytest.raises(ValueError, match="n must be a whole number from 1 to 1,000,000"):
        function([0.1, 0.2], 10**6 + 1)
    with pytest.raises(ValueError, match="1,000 distinct"):
        function(np.linspace(0, 1, 1001), 10)
    with pytest.raises(ValueError, match="risks must be a list"):
        function([], 10)


def test_neither_bound_fails_more_often_than_delta():
    random = np.random.default_rng(3)
    for _ in range(400):
        n, M, delta = int(10 ** random.uniform(0, 4)), int(random.integers(2, 200)), 10 ** -random.uniform(0.1, 4)
        r_star, epsilon = random.choice([0, 0.01, 0.2, 0.5]), random.choice([0, 0.01, 0.2])
        for bound in (
            core.hoeffding_bound(n, M, delta, epsilon, r_star),
            core.squared_error_bound(n, M, delta, random.choice([None, 0.1, 0.44]), 1, r_star, epsilon, sharp=True),
        ):
            rivals = min(1, r_star + bound.excess * 1.000001)  # the smallest risk that violates the bound
            assert excess_law([r_star] + [rivals] * (M - 1), n, epsilon).exceeds(bound.excess) <= delta


def test_bound_with_unscaled_epsilon_fails_coverage():
    law = excess_law([0, 0.202], 10**4, 0.2)
    exact, extended = (core.squared_error_bound(10**4, 2, 0.05, 0.4365, 1, 0, e).excess for e in (0, 0.2))
    assert law.exceeds(exact + 0.2) == approx(0.314, abs=5e-4)
    assert law.exceeds(extended) == 0


@pytest.mark.parametrize(("n", "M", "delta", "r_star"), [(1, 2, 0.3, 0.2), (10**6, 1000, 1e-9, 0.3), (50, 3, 0.4, 0)])
def test_error_probability_at_hardest_gap_equals_delta(n, M, delta, r_star):
    gap = hardest_gap(n, M, delta, r_star, 0.01)
    assert excess_law([r_star] + [r_star + gap] * (M - 1), n, 0.01).exceeds(0) == approx(delta, rel=1e-5)


def test_hardest_gap_handles_boundary_cases():
    assert hardest_gap(200, 1, 0.05, 0.3) == hardest_gap(200, 2, 0.9, 0.3) == hardest_gap(5, 2, 0.1, 1) == 0
    assert hardest_gap(1, 2, 0.05, 0.3) == 0.7


def test_constant_predictors_share_one_response():
    error_probability = sum(math.comb(10, k) for k in (0, 1, 2, 3, 7, 8, 9, 10)) / 2**10  # k/10 or 1 − k/10 ≤ 1/4 + ε
    assert core.constant_predictors_law(10, 0.05).probability == approx([1 - error_probability, error_probability])
    assert run_constant_predictor_trials(10, 0.05).law.exceeds(0) == approx(error_probability, abs=0.02)


def test_simulation_is_deterministic_per_seed():
    first, repeated, other = (simulate_excess(TIED_RISKS, 200, seed=seed).mean for seed in (1, 1, 2))
    assert first == repeated != other


def test_sample_has_binomial_mean_and_variance():
    sample = draw_sample([0.3] * 1000, 200, seed=4)
    assert sample.empirical.mean() == approx(0.3, abs=0.004)
    assert sample.empirical.std() == approx(math.sqrt(0.21 / 200), rel=0.1)


def test_failure_interval_matches_closed_form_and_scipy():
    assert compute_failure_interval(0, 2000) == approx((0, 1 - 0.025 ** (1 / 2000)))
    assert compute_failure_interval(7, 2000) == approx(tuple(binomtest(7, 2000).proportion_ci()))


def test_selection_does_not_import_scipy():
    program = """
import sys
import oracle_core as core
from oracle_core.selection import simulation
core.excess_law([0.3, 0.4], 50), core.hardest_gap(50, 3, 0.1, 0.3), core.constant_predictors_law(9)
core.sample.draw_sample([0.3], 50), simulation.simulate_excess([0.3], 50), simulation.compute_failure_interval(3, 50)
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(core.__file__).parents[1])
