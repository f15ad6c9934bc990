"""Batched results against scalar calls, and against direct sums with SciPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import binom

from oracle_core import Refusal, constant_predictors_law, excess_law, hardest_gap, mean_smallest_risk
from oracle_core.experiment import spread_risks, tied_risks
from oracle_core.law_batch import constant_predictors_laws, excess_laws, mean_smallest_risks
from oracle_core.sample import draw_constant_predictors, draw_sample
from oracle_core.selection.tolerance import select_candidate

DEFAULTS = {"n": 200, "M": 12, "delta": 0.05, "epsilon": 0.0, "r_star": 0.3, "width": 0.12}
SLIDER_VALUES = {
    "n": [1, 2, 7, 200, 3000, 50_000, 10**6],
    "M": [1, 2, 3, 40, 1000],
    "delta": [1e-6, 0.05, 0.5],
    "epsilon": [0, 0.0025, 0.29, 3],
    "r_star": [0, 0.01, 0.5, 0.88],
    "width": [0, 0.01, 0.7],
}


def make_column(values):
    return np.array(values)[:, None]


def compute_slack(n, epsilon):
    return math.floor(n * Fraction(str(epsilon)))


def compute_law_by_summation(risks, n, epsilon):
    """Return the distribution of the excess and the mean minimum risk, by summing over every count."""
    counts, exceedance = np.arange(-1, n + 1), [1]
    above = binom.sf(counts, n, risks[:, None])
    above_slack = binom.sf(counts[1:] + compute_slack(n, epsilon), n, risks[:, None])
    for level in np.unique(risks):
        good = risks <= level
        exceedance.append(-np.diff(above[good].prod(axis=0)) @ (1 - above_slack[~good].prod(axis=0)))
    return -np.diff(exceedance), above[:, 1:].prod(axis=0).sum() / n


@pytest.mark.parametrize("seed", range(40))
def test_law_and_mean_match_untruncated_sum(seed):
    random = np.random.default_rng(seed)
    n, epsilon = int(10 ** random.uniform(0, 3.5)), random.choice([0, 0, 0.01, 0.07, 0.5])
    levels = np.clip(random.choice([0, 0.02, 0.3, 0.9]) + random.random(8) * random.choice([2, 20]) / n**0.5, 0, 1)
    risks = random.choice(levels, random.choice([2, 9, 60]))
    law, mean = compute_law_by_summation(risks, n, epsilon)
    assert excess_law(risks, n, epsilon).probability == approx(law, abs=3e-13)
    assert mean_smallest_risk(risks, n) == approx(mean, abs=1e-13)


@pytest.mark.parametrize("seed", range(40))
def test_hardest_gap_matches_brentq(seed):
    random = np.random.default_rng(seed)
    n, M = int(10 ** random.uniform(0, 3.5)), int(random.choice([2, 3, 12, 1000, 10**12]))
    delta, epsilon = random.choice([0.9, 0.55, 0.05, 1e-6, 1e-40]), random.choice([0, 0, 0.01, 0.3])
    r_star, counts = random.choice([0, 0.01, 0.3, 0.95]), np.arange(n + 1)

    def compute_residual(gap):
        rival_cdf = binom.cdf(counts + compute_slack(n, epsilon), n, min(r_star + gap, 1))
        return binom.pmf(counts, n, r_star) @ -np.expm1((M - 1) * np.log1p(-np.minimum(rival_cdf, 1 - 2**-53))) - delta

    if compute_residual(0) < 0:
        expected = 0
    elif compute_residual(1 - r_star) >= 0:
        expected = 1 - r_star
    else:
        expected = brentq(compute_residual, 0, 1 - r_star, xtol=1e-15, rtol=1e-13, maxiter=500)
    assert hardest_gap(n, M, delta, r_star, epsilon) == approx(expected, rel=1e-11, abs=1e-14)


def test_hardest_gap_matches_closed_form():
    # An oracle of risk 0 loses only to a rival with no losses, so (1 − g)ⁿ = δ.
    n, delta = make_column([3, 1000, 10**6]), np.array([0.9, 0.05, 1e-300])
    assert hardest_gap(n, 2, delta, 0) == approx(-np.expm1(np.log(delta) / n), rel=1e-11, abs=1e-15)


def test_hardest_gap_accounts_for_ties_at_large_delta():
    # With n = 1, one rival wins unless it errs and the oracle does not: 1 − 0.5·(0.5 + g) of the time.
    assert hardest_gap(1, 2, [0.6, 0.74, 0.76], 0.5) == approx([0.3, 0.02, 0])


def compute_page_results(situation, n, M, delta, epsilon, r_star, width):
    """Compute the quantities that the Selection page uses, for scalars or columns."""
    gap = hardest_gap(n, M, delta, r_star, epsilon)
    if situation == "constants":
        laws, sample, mean = constant_predictors_laws(n, epsilon), draw_constant_predictors(n, 6), 0
    else:
        build = spread_risks if situation == "spread" else tied_risks
        risks = build(M, r_star, {"hardest": gap, "useless": 0}.get(situation, width))
        laws, sample, mean = excess_laws(risks, n, epsilon), draw_sample(risks, n, 6), mean_smallest_risks(risks, n)
    rows = [laws.excess, laws.probability, sample.risks, sample.empirical]
    single = [gap, mean, laws.mean, laws.largest, laws.exceeds(gap / 2), laws.upper_quantile(delta)]
    return rows + single + [sample.oracle, sample.selected(epsilon)]


@pytest.mark.parametrize("varied_parameter", SLIDER_VALUES)
@pytest.mark.parametrize("situation", ["ties", "useless", "spread", "hardest", "constants"])
def test_batch_matches_scalar_calls(situation, varied_parameter):
    values = SLIDER_VALUES[varied_parameter]
    batch = compute_page_results(situation, **DEFAULTS | {varied_parameter: make_column(values)})
    for frame, value in enumerate(values):
        for batch_result, scalar_result in zip(
            batch, compute_page_results(situation, **DEFAULTS | {varied_parameter: value}), strict=True
        ):
            assert np.ndim(scalar_result) <= 1
            row = batch_result[frame] if np.ndim(batch_result) == 2 else np.atleast_1d(batch_result)
            assert row[: np.size(scalar_result)] == approx(np.atleast_1d(scalar_result), abs=1e-12)
            assert not np.nan_to_num(row[np.size(scalar_result) :]).any()


def test_laws_statistics_match_reference_values():
    laws = excess_laws(np.array([[0.5, 0.3, 0.34], [0.3, 0.3, np.nan]]), 20)
    np.testing.assert_allclose(laws.excess, [[0, 0.04, 0.2], [0, np.nan, np.nan]])
    assert laws.mean == approx(make_column([0.04 * 0.4248463214 + 0.2 * 0.0610137431, 0]))
    assert laws.largest == approx(make_column([0.2, 0]))
    assert laws.exceeds(0.04) == approx(make_column([0.0610137431, 0]))
    assert laws.upper_quantile(0.061) == approx(make_column([0.2, 0]))
    assert laws.upper_quantile(0.062) == approx(make_column([0.04, 0]))
    boundary_laws = excess_laws(tied_risks(8, 0.3, hardest_gap(200, 8, 1e-11, 0.3)), 200)
    assert boundary_laws.upper_quantile(1e-11) == 0 and boundary_laws.upper_quantile(0.99e-11) > 0


def test_constant_predictors_match_selection_on_every_count():
    risks = np.array([0.5, 0.25, 0.5])
    for n in (1, 2, 3, 4, 5, 20, 25, 100, 101):
        for epsilon in (0, 0.04, 0.05, 0.15, 0.24, 0.25, 2):
            ones = np.arange(n + 1)
            selected_indices = select_candidate(
                np.stack([ones, 0 * ones + n / 4, n - ones], axis=1) / n, risks, epsilon
            )
            error_probability = binom.pmf(ones, n, 0.5) @ (selected_indices != 1)
            assert constant_predictors_law(n, epsilon).exceeds(0) == approx(error_probability, rel=1e-12, abs=0)


def test_risk_vectors_have_no_rounding_error():
    assert spread_risks(1000, 0.3, 0.12).tolist() == np.linspace(0.3, 0.42, 1000).tolist()
    assert tied_risks(3, 0.1, 0.2).tolist() == [0.1, 0.3, 0.3]
    assert spread_risks(1, 0.9, 0.5).tolist() == tied_risks(1, 0.9, 0.5).tolist() == [0.9]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: excess_laws([0.1, 0.2], [10, 20]), "n must be a number or a column"),
        (lambda: excess_laws([0.1], make_column([1, 2]), make_column([0, 0, 0])), "n and epsilon"),
        (lambda: excess_laws(np.array([0.1, np.nan, 0.2]), 10), "NaN only at the end"),
        (lambda: excess_laws(np.array([[0.1], [np.nan]]), 10), "NaN only at the end"),
        (lambda: excess_laws(np.array([1.5, np.nan]), 10), "risks must be a number from 0 to 1"),
        (lambda: excess_laws(np.linspace(0, 1, 1001), 10), "1,000 distinct"),
        (lambda: excess_laws([], 10), "risks must be a list"),
        (lambda: excess_law(np.array([0.1, np.nan]), 10), "risks must be a number from 0 to 1"),
        (lambda: hardest_gap([1, 2], [2, 3, 4], 0.1, 0.3), "n and M"),
        (lambda: hardest_gap([1, 10**6 + 1], 2, 0.1, 0.3), "n must be a whole number from 1 to 1,000,000"),
        (lambda: spread_risks(2, make_column([0.1, 0.9]), 0.2), r"r_star \+ spread .* not 1.1"),
        (lambda: tied_risks(1001, 0.1, 0.2), "M must be a whole number from 1 to 1,000"),
    ],
)
def test_invalid_batch_error_names_cause(call, message):
    with pytest.raises(Refusal, match=message):
        call()
