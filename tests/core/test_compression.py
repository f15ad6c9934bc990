"""Compressed samples against sums over every value."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar

from oracle_core.certificate.compression import compress_samples
from oracle_core.certificate.confidence_bounds import CompressedSamples

DISTRIBUTIONS = {
    "narrow": lambda random, n: random.normal(0, 0.04, n),
    "tiny": lambda random, n: random.normal(0, 1e-9, n),
    "uniform": lambda random, n: random.uniform(-1, 1, n),
    "capped": lambda random, n: np.clip(random.normal(0, 0.6, n), -1, 1),
    "polarized": lambda random, n: random.beta(0.05, 0.05, n) - random.beta(0.05, 0.05, n),
    "outlier": lambda random, n: np.append(random.normal(-0.5, 1e-3, n - 1), 1 - 2e-10),
    "near_one": lambda random, n: 1 - 10 ** random.uniform(-17, -3, n),
    "adjacent_floats": lambda random, n: 0.3 + 2.0**-54 * random.integers(0, 40, n),
    "discrete": lambda random, n: random.integers(-1, 2, n) * 1.0,
    "ones": lambda random, n: np.ones(n),
}


def draw_samples(seed, n):
    return np.array([draw(np.random.default_rng(seed), n) for draw in DISTRIBUTIONS.values()])


def minimize_bound_directly(sample, level):
    def compute_bound(logit):
        fraction = 1 / (1 + math.exp(-logit))
        return -math.expm1(np.log1p(-fraction * sample).mean() - level) / fraction

    logits = np.linspace(-20, 40 * math.log(2), 25)
    index = np.argmin([compute_bound(logit) for logit in logits])
    bracket = logits[max(index - 1, 0)], logits[min(index + 1, 24)]
    return min(minimize_scalar(compute_bound, bounds=bracket).fun, compute_bound(logits[index]), 1)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize("n", [700, 70_000])
def test_weighted_points_preserve_mean_log(name, n):
    sample = DISTRIBUTIONS[name](np.random.default_rng(n), n)
    sample[sample > 1 - 1e-10] = 1
    [points], [weights] = compress_samples(sample[None])
    assert len(points) <= 133 and weights.sum() == approx(1, abs=1e-14)
    for fraction in (1e-9, 1e-3, 0.1, 0.5, 0.9, 0.999):
        expected = math.fsum(np.log1p(-fraction * sample)) / n
        assert weights @ np.log1p(-fraction * points) == approx(expected, abs=1e-12 * fraction * abs(sample).max())


@pytest.mark.parametrize("seed", range(3))
def test_bounds_match_direct_minimization_alone_and_in_batch(seed):
    samples, levels = draw_samples(seed, 400 * 3**seed), np.geomspace(1e-8, 2, 6)
    expected = np.array([[minimize_bound_directly(sample, level) for level in levels] for sample in samples])
    alone = np.vstack([CompressedSamples(sample[None]).compute_upper_bounds(levels) for sample in samples])
    for bounds in (alone, CompressedSamples(samples).compute_upper_bounds(levels)):
        assert bounds == approx(expected, rel=1e-10, abs=1e-11)


def test_values_near_one_only_raise_the_bound():
    sample = np.append(np.linspace(-1, 0.9, 500), np.full(500, 1 - 9e-11))
    [[bound]] = CompressedSamples(sample[None]).compute_upper_bounds(np.array([0.01]))
    assert 0 < bound - minimize_bound_directly(sample, 0.01) < 1e-10


def test_evidence_inverts_upper_bound():
    for sample in draw_samples(0, 3000)[:6]:
        assert CompressedSamples(sample[None]).compute_evidence(minimize_bound_directly(sample, 0.002)) == approx(0.002)
