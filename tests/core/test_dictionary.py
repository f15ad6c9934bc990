import dataclasses
import math
import os
import subprocess
import sys
import tracemalloc

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from oracle_core import Refusal, certify, hoeffding_bound, squared_error_bound
from oracle_core.models import families
from oracle_core.models.dictionary import fit_dictionary

GRID = np.linspace(-1, 1, 201)
FAMILIES = ["polynomials", "kernels"]
SHAPES = ["wave", "step", "line"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("train", [25, 400])
def test_polynomials_match_scikit_learn(shape, train):
    fitted = fit_dictionary(12, train, shape=shape, seed=3)
    for degree in fitted.complexity.tolist():
        model = make_pipeline(PolynomialFeatures(degree), LinearRegression(fit_intercept=False, tol=1e-15))
        model.fit(fitted.training_x[:, None], fitted.training_y)
        assert fitted.predictions[degree] == approx(model.predict(GRID[:, None]).clip(-1, 1), abs=1e-8)
        on_training = model.predict(fitted.training_x[:, None]).clip(-1, 1)
        assert fitted.training_errors[degree] == approx(mean_squared_error(fitted.training_y, on_training))


@pytest.mark.parametrize("train", [1, 3, 25, 400])
def test_kernels_match_scikit_learn(train):
    fitted = fit_dictionary(7, train, family="kernels", seed=5)
    for bandwidth, predictions in zip(fitted.complexity, fitted.predictions, strict=True):
        kernel = stats.hypsecant(scale=bandwidth / stats.hypsecant.std())
        model = KNeighborsRegressor(train, weights=kernel.pdf, algorithm="kd_tree")
        model.fit(fitted.training_x[:, None], fitted.training_y)
        assert predictions == approx(model.predict(GRID[:, None]), abs=1e-10)


def interpolate_lagrange(x, y):
    """Evaluate the Lagrange polynomial through the mean response at each distinct x, at 60 digits."""
    knots = {mpmath.mpf(knot): mpmath.mpf(y[x == knot].mean()) for knot in set(x.tolist())}
    with mpmath.workdps(60):
        return np.array(
            [
                float(sum(y * mpmath.fprod((points - z) / (x - z) for z in knots if z != x) for x, y in knots.items()))
                for points in GRID.tolist()
            ]
        )


@pytest.mark.parametrize(("train", "seed"), [(1, 0), (2, 0), (5, 1), (9, 2), (12, 3), (12, 4)])
def test_high_degrees_equal_interpolating_polynomial(train, seed):
    fitted = fit_dictionary(12, train, seed=seed)
    interpolating_degree = len(set(fitted.training_x)) - 1
    assert fitted.predictions[interpolating_degree] == approx(
        interpolate_lagrange(fitted.training_x, fitted.training_y).clip(-1, 1), abs=1e-8
    )
    assert (fitted.predictions[interpolating_degree:] == fitted.predictions[interpolating_degree]).all()


def test_polynomial_fit_is_stable_on_clustered_points():
    counts = np.zeros(201)
    counts[[0, 1, 2, 3, 4, 5, 6, 7, 100, 198, 199, 200]] = 1
    y = np.random.default_rng(0).uniform(-1, 1, 201) * counts
    assert families.fit_polynomials(np.arange(12), counts, y)[-1, counts > 0] == approx(y[counts > 0], abs=1e-9)


def test_oracle_is_first_of_identical_candidates():
    for seed in range(20):
        line = fit_dictionary(12, 12, noise=0, shape="line", seed=seed)
        assert (line.predictions[1:] == line.predictions[1]).all()
        assert line.oracle == line.winner(line.validation_errors(50)) == 1
        assert fit_dictionary(200, 1, family="kernels", seed=seed).oracle == 0


def test_results_are_independent_of_blas_kernel():
    code = (
        "from oracle_core import fit_dictionary as fit\n"
        "for d in [fit(12, t, 0.4, f, seed=t) for t in (1, 2, 5, 11, 12, 25) for f in ('polynomials', 'kernels')]:\n"
        "    print(*d.risks, d.oracle, *d.run_repeats(2, trials=200).wins)"
    )
    default_output, alternate_output = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | kernel, text=True).split()
        for kernel in ({}, {"OPENBLAS_CORETYPE": "Nehalem"})
    )
    assert np.array(default_output, float) == approx(np.array(alternate_output, float), abs=1e-10)


def test_risks_match_quadrature():
    fitted = fit_dictionary()
    assert (fitted.B, fitted.L) == (1, 4) and fitted.grid == approx(GRID)

    def integrate_risk(curve):  # Gauss–Legendre is exact for the noise's integral
        nodes, weights = np.polynomial.legendre.leggauss(2)
        return np.mean((fitted.truth[:, None] + 0.4 * nodes - curve[:, None]) ** 2 @ weights / 2)

    assert [integrate_risk(0 * GRID), integrate_risk(GRID), integrate_risk(fitted.truth)] == approx(
        [0.21054077, 0.39121225, 0.05333333], abs=5e-9
    )
    assert fitted.risks == approx([integrate_risk(curve) for curve in fitted.predictions], rel=1e-12)
    assert fitted.r_star == fitted.risks[fitted.oracle] == min(fitted.risks)


def test_candidates_have_distinct_names_and_increasing_complexity():
    assert fit_dictionary(3).names == ["degree 0", "degree 1", "degree 2"]
    assert fit_dictionary(3, family="kernels").names == ["bandwidth 1", "bandwidth 0.1", "bandwidth 0.01"]
    kernels = fit_dictionary(200, family="kernels")
    assert len(set(kernels.names)) == 200 and (np.diff(kernels.training_errors) < 0).all()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("noise", [0, 0.4, 2])
def test_losses_are_bounded_and_average_to_validation_errors(family, shape, noise):
    fitted = fit_dictionary(12, 8, noise, family, shape, seed=1)
    x, y, losses = fitted.sample(3000, seed=2)
    assert max(abs(y).max(), abs(fitted.predictions).max()) <= fitted.B == 0.6 + noise
    assert losses.max() <= fitted.L
    for j, curve in enumerate(fitted.predictions):
        assert np.allclose(losses[:, j], (y - np.interp(x, GRID, curve)) ** 2, rtol=0, atol=1e-11)
    assert (losses == (y[:, None] - fitted.predict(x)) ** 2).all()
    sizes = [3000, 1, 17, 17, 2, 400]
    means = np.array([losses[:n].mean(axis=0) for n in sizes])
    assert fitted.validation_errors(np.array(sizes)[:, None], seed=2) == approx(means, abs=1e-13)
    assert fitted.validation_errors(17, seed=2) == approx(means[2], abs=1e-13)


def test_points_follow_specified_distribution():
    fitted = fit_dictionary()
    x, y = fitted.points(10_000, seed=7)
    noise = y - 0.6 * np.sin(1.25 * np.pi * x)
    values, counts = np.unique(x, return_counts=True)
    assert values == approx(GRID) and stats.chisquare(counts).pvalue > 0.01
    assert stats.kstest(noise, stats.uniform(-0.4, 0.8).cdf).pvalue > 0.01
    assert stats.pearsonr(x, noise).pvalue > 0.01


def test_seeded_points_match_numpy_uniform_stream():
    """Links store seeds, so this algorithm must not change. It draws no integers, whose width is platform-dependent."""
    fitted = fit_dictionary(train=4, shape="line", seed=2**32 - 1)
    for stream, (x, y) in enumerate([(fitted.training_x, fitted.training_y), fitted.points(4, seed=2**32 - 1)]):
        whole, fraction = np.divmod(201 * np.random.default_rng([2**32 - 1, stream]).random(4), 1)
        assert x == approx(whole / 100 - 1) and y == approx(0.6 * x + 0.4 * (2 * fraction - 1))


def test_samples_extend_and_noise_rescales():
    small, large, noisier = fit_dictionary(train=10), fit_dictionary(train=90), fit_dictionary(train=10, noise=0.8)
    assert (large.training_y[:10] == small.training_y).all() and (large.training_x[:10] == small.training_x).all()
    for short, long in zip(small.sample(20, seed=3), small.sample(5000, seed=3), strict=True):
        assert (long[:20] == short).all()
    x, y = small.points(50)
    truth = 0.6 * np.sin(1.25 * np.pi * x)
    assert noisier.points(50)[1] - truth == approx(2 * (y - truth))
    assert (noisier.training_x == small.training_x).all() and (small.sample(50)[1] == y).all()


def test_training_and_validation_streams_are_independent():
    fitted = fit_dictionary(train=1000, seed=4)
    assert abs(stats.pearsonr(fitted.training_x, fitted.points(1000, seed=4)[0]).statistic) < 0.1


def test_winner_is_worst_admissible_candidate():
    fitted = dataclasses.replace(fit_dictionary(3), risks=np.array([0.3, 0.1, 0.2]))
    assert fitted.winner([0.35, 0.30, 0.32], [[0], [0.02], [0.05]]).tolist() == [1, 2, 0]
    assert fitted.find_admissible_mask([0.35, 0.30, 0.32], 0.02).tolist() == [False, True, True]


def test_winner_treats_rounding_error_as_tie():
    fitted = dataclasses.replace(fit_dictionary(2), risks=np.array([0.1, 0.2]))
    assert fitted.winner([1e-6, 1e-6 + 1e-17]) == 1 and fitted.winner([1e-6, 1e-6 + 1e-13]) == 0


@pytest.mark.parametrize(("n", "epsilon"), [(1, 0), (30, 0), (30, 0.02), (100, 0.005)])
def test_repeats_match_direct_simulation(n, epsilon):
    fitted, random, trials = fit_dictionary(), np.random.default_rng(n), 10_000
    points = random.integers(0, 201, (trials, n))
    y = fitted.truth[points] + random.uniform(-0.4, 0.4, points.shape)
    errors = np.array([((y - curve[points]) ** 2).mean(axis=1) for curve in fitted.predictions]).T
    winners = [max(np.flatnonzero(row <= row.min() + epsilon), key=fitted.risks.__getitem__) for row in errors]
    repeats = fitted.run_repeats(n, epsilon, trials, seed=1)
    assert repeats.wins == approx(np.bincount(winners, minlength=10) / trials, abs=0.028)  # 4 standard errors
    assert repeats.wins.sum() == approx(1)
    law = fitted.repeat(n, epsilon, trials, seed=1)
    assert law.mean == approx(repeats.wins @ fitted.risks - fitted.r_star)
    assert law.exceeds(0) == approx(1 - repeats.wins[fitted.oracle])


def test_repeats_are_deterministic_per_seed():
    first, repeated, other = (fit_dictionary().repeat(30, seed=seed).mean for seed in (1, 1, 2))
    assert first == repeated != other


def test_maximum_sizes_do_not_allocate_loss_table():
    fitted = fit_dictionary(200, family="kernels")
    tracemalloc.start()
    fitted.repeat(10_000, trials=100)
    fitted.validation_errors(np.arange(80, 10_001, 80)[:, None])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6  # one table would take 16 MB


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("n", "epsilon"), [(200, 0), (5000, 0.05)])
def test_both_bounds_have_nominal_coverage(family, n, epsilon):
    fitted = fit_dictionary(family=family, seed=6)
    law = fitted.repeat(n, epsilon, trials=400)
    parameters = {"n": n, "M": 10, "delta": 0.1, "epsilon": epsilon, "L": fitted.L, "r_star": fitted.r_star}
    assert law.exceeds(hoeffding_bound(**parameters).excess) <= 0.1
    assert law.exceeds(squared_error_bound(eta=None, sharp=True, **parameters).excess) <= 0.1
    if epsilon:  # the bound is below the maximum excess here, so the test can fail
        assert squared_error_bound(eta=None, sharp=True, **parameters).excess < law.excess.max()


def test_certificate_has_nominal_coverage():
    fitted, trials, delta = fit_dictionary(4, seed=6), 60, 0.2
    excess = fitted.risks[0] - fitted.r_star
    certified_excess = np.array(
        [certify(fitted.sample(300, seed)[2], 0, delta, fitted.L).excess for seed in range(trials)]
    )
    assert (certified_excess < excess).mean() <= delta
    assert np.median(certified_excess) < 1.6 * excess  # and the bound is not vacuous


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("M", value) for value in (0, 13, 2.5, [2, 3])],
        *[("train", value) for value in (0, 1001, None)],
        *[("noise", value) for value in (-0.1, 2.1, math.nan)],
        *[("family", value) for value in ("trees", ["kernels"])],
        ("shape", None),
        *[("seed", value) for value in (-1, 2**32, None)],
    ],
)
def test_fit_dictionary_error_names_parameter(name, value):
    with pytest.raises(Refusal, match=f"^{name} must be"):
        fit_dictionary(**{name: value})


@pytest.mark.parametrize(
    ("method", "arguments", "name"),
    [
        ("sample", (10_001,), "n"),
        ("points", ([5, 6],), "n"),
        ("points", (5, 0.5), "seed"),
        ("predict", (1.5,), "x"),
        ("validation_errors", ([[5, 6]],), "n"),
        ("validation_errors", ([],), "n"),
        ("winner", ([0.1, 0.2],), "errors"),
        ("winner", (np.ones(10), np.ones(10)), "epsilon"),
        ("winner", (np.ones((2, 10)), np.ones((3, 1))), "errors and epsilon"),
        ("repeat", (0,), "n"),
        ("repeat", (5, -1), "epsilon"),
        ("repeat", (5, 0, 10_001), "trials"),
    ],
)
def test_dictionary_method_error_names_parameter(method, arguments, name):
    with pytest.raises(Refusal, match=f"^{name} must"):
        getattr(fit_dictionary(), method)(*arguments)


def test_sinusoids_match_definition_and_ignore_training_sample():
    dictionary = fit_dictionary(M=24, family="sinusoids", noise=0.2)
    expected = [[0.6 * np.sin(j / 4 * np.pi * x / 100) for x in range(-100, 101)] for j in range(1, 25)]
    assert dictionary.predictions == approx(np.array(expected), abs=1e-12)
    assert (dictionary.names[dictionary.oracle], dictionary.r_star) == ("frequency 1.25", approx(0.2**2 / 3))
    assert (fit_dictionary(24, 3, 0.2, "sinusoids", seed=9).predictions == dictionary.predictions).all()
    assert len(set(fit_dictionary(M=200, family="sinusoids").names)) == 200
