"""The NumPy binomial distribution, against mpmath and SciPy."""

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import special
from scipy.stats import binom

from oracle_core.numerics import binomial
from oracle_core.numerics.newton import find_decreasing_roots


def draw_parameters(seed, size):
    """Return a generator, sample sizes up to 10⁶, and risks that include 0, 1 and values near them."""
    random = np.random.default_rng(seed)
    u = random.random(size)
    kinds = [u, u.round(2), 10 ** (-12 * u), 1 - 10 ** (-12 * u), u.round()]
    return random, np.floor(10 ** random.uniform(0, 6, size)), np.choose(random.integers(0, 5, size), kinds)


@pytest.mark.parametrize(
    ("count", "n", "risk"),
    [(0, 1, 0.3), (20, 41, 0.5), (21, 200, 0.3), (0, 10**6, 1e-6), (99, 100, 1 - 1e-12), (296_000, 10**6, 0.3)],
)
def test_pmf_and_cdf_match_mpmath(count, n, risk):
    with mpmath.workdps(40):
        p = mpmath.mpf(risk)
        mass = term = total = mpmath.binomial(n, count) * p**count * (1 - p) ** (n - count)
        for k in range(count, max(count - 3000, 0), -1):
            term *= k * (1 - p) / ((n - k + 1) * p)
            total += term
    assert binomial.compute_pmf(count, n, risk) == approx(float(mass), rel=2e-12, abs=0)
    assert binomial.compute_cdf(count, n, risk) == approx(float(total), rel=2e-12, abs=0)


def test_extreme_tails_match_scipy():
    random, n, risk = draw_parameters(1, 20_000)
    distance = random.normal(size=n.size) * random.choice([1, 3, 12], n.size)
    count = np.clip(np.round(n * risk + distance * (np.sqrt(n * risk * (1 - risk)) + 1)), 0, n - 1)
    lower, upper = binomial.compute_cdf(count, n, risk), binomial.compute_upper_tail(count + 1, n, risk)
    expected = special.betaincc(count + 1, n - count, risk)
    np.testing.assert_allclose(lower, expected, rtol=0, atol=1e-13)
    np.testing.assert_allclose(upper, 1 - expected, rtol=0, atol=1e-13)
    np.testing.assert_allclose(lower, expected, rtol=1e-11, atol=1e-200)
    # SciPy's betainc is itself only good to about 1e-11.
    np.testing.assert_allclose(upper, special.betainc(count + 1, n - count, risk), rtol=1e-10, atol=1e-200)


def test_tails_outside_support_are_zero_or_one():
    assert binomial.compute_cdf(np.array([-3, -1, 10, 11]), 10, 0.3).tolist() == [0, 0, 1, 1]
    assert binomial.compute_upper_tail(np.array([-1, 0, 11]), 10, 0.3).tolist() == [1, 1, 0]


def test_int32_arguments_do_not_overflow():
    count, n = np.array([499_000, 500_700], np.int32), np.int32(10**6)
    assert binomial.compute_cdf(count, n, 0.5) == approx(binom.cdf(count, 10**6, 0.5), rel=1e-11)


def test_count_window_matches_scipy_beyond_n():
    random, n, risk = draw_parameters(2, 1000)
    n, risk = n[:, None], risk[:, None]
    first = np.maximum(np.round(n * risk) + random.integers(-200, 20, n.shape), 0)
    window = binomial.CountWindow.from_start(first, 160, n)
    pmf = window.compute_pmf(risk)
    counts = first + np.arange(-1, 160)
    inside = np.clip(counts, 0, n - 1)
    expected = np.select([counts < 0, counts >= n], [0, 1], special.betaincc(inside + 1, n - inside, risk))
    np.testing.assert_allclose(window.compute_cdf(risk, pmf), expected, rtol=0, atol=2e-12)
    assert (pmf[counts[:, 1:] > n] == 0).all()


def test_quantiles_equal_scipy_ppf():
    random, n, risk = draw_parameters(3, 30_000)
    level = 1 - random.random(n.size)
    level[:3000] = 10 ** random.uniform(-9, -2, 3000)  # the Cornish–Fisher estimate is least accurate here
    level[3000:6000] = 1 - level[:3000]
    np.testing.assert_array_equal(binomial.compute_quantile(level, n, risk), binom.ppf(level, n, risk))


def test_count_range_bounds_tail_probability():
    _, n, risk = draw_parameters(4, 2000)
    assert binom.cdf(binomial.compute_min_count(n, risk, 10) - 1, n, risk).max() <= np.exp(-10)
    assert binom.sf(binomial.compute_max_count(n, risk, 10), n, risk).max() <= np.exp(-10)


def test_newton_bisects_when_slope_vanishes():
    roots = np.array([0.01, 0.5, 0.97])

    def compute_residual(indices, x):
        value = np.tanh(200 * (roots[indices] - x))
        return value, -200 * (1 - value**2)

    assert find_decreasing_roots(compute_residual, np.array([0.9, 7, 0.1]), np.ones(3)) == approx(roots, abs=1e-14)


def test_newton_with_include_high_returns_boundary_without_bisection():
    roots, evaluated_indices = np.array([-3.0, 50.0]), []

    def compute_residual(indices, x):
        evaluated_indices.extend(indices)
        return roots[indices] - x, -np.ones(len(x))

    result = find_decreasing_roots(compute_residual, np.zeros(2), np.full(2, 10.0), min_x=-10, include_high=True)
    assert result.tolist() == [-3, 10] and evaluated_indices.count(1) == 2
