import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import binom

import oracle_core as core
from oracle_core import Refusal, proofs

BERNSTEIN_ARGUMENTS = {
    "empirical": [0.32, 0.31],
    "risks": [0.3, 0.35],
    "n": 200,
    "delta": 0.05,
    "eta": 0.25,
    "epsilon": 0.01,
}
COLUMNS = {
    "n": [1, 200, 10**12],
    "delta": [1e-300, 0.05, 0.9],
    "eta": [0.01, 0.25, 0.9],
    "epsilon": [0, 0.1, 0.5],
}


def assert_frame_equals(frames, row, single):
    """Assert that row `row` of every field of `frames` equals that field of the ladder `single`."""
    for name, expected in (vars(single) | {"slack": single.slack}).items():
        actual = getattr(frames, name)[row]
        if np.ndim(expected) == 0:
            assert actual.shape == (1,), name
        assert actual[~np.isnan(actual)] == approx(np.atleast_1d(expected), rel=1e-13, abs=1e-16), name


def test_pathwise_example_matches_published_values():
    ladder = core.pathwise_comparison(**core.EXAMPLES["pathwise"].settings)
    assert ladder.empirical == approx([0.30, 0.32, 0.50]) and ladder.deviation == approx(0.02)
    assert ladder.deviations == approx([0, 0.02, 0])
    assert ladder.rungs == approx([0.34, 0.34, 0.34, 0.34, 0.36])
    assert ladder.slack.tolist() == [0, 0, 0, approx(0.02)]
    with pytest.raises(Refusal, match="at least the pick's gap, 0.02"):
        core.pathwise_comparison(**core.EXAMPLES["pathwise"].settings | {"epsilon": 0.01})


def test_pathwise_ladder_computes_distinct_rungs():
    ladder = core.pathwise_comparison([[0.35, 0.33, 0.31]], [0.3, 0.45, 0.44], epsilon=0.03)
    assert (ladder.pick, ladder.oracle, ladder.M, ladder.deviation) == (1, 0, 3, approx(0.13))
    assert (ladder.pick_empirical, ladder.oracle_empirical, ladder.smallest_empirical) == (0.33, 0.35, 0.31)
    assert ladder.rungs == approx([0.45, 0.46, 0.47, 0.51, 0.59])


def test_pick_and_epsilon_default_from_each_other():
    table, risks = [[0.35, 0.33, 0.31]], [0.3, 0.45, 0.44]
    assert core.pathwise_comparison(table, risks, pick=0).epsilon == approx(0.04)
    exact = core.pathwise_comparison(table, risks)
    assert (exact.pick, exact.epsilon) == (2, 0)


def test_deviation_ignores_rounding_error():
    assert core.pathwise_comparison([[0.1], [0.2]], [0.15]).deviation == 0


def test_pathwise_slack_is_non_negative():
    random = np.random.default_rng(5)
    for _ in range(200):
        assert (core.pathwise_comparison(random.random((4, 6)), random.random(6), epsilon=0.1).slack >= 0).all()


def test_bernstein_ladder_matches_manual_calculation():
    ladder = core.bernstein_ladder(**BERNSTEIN_ARGUMENTS)
    assert (ladder.pick, ladder.variance, ladder.variance_bound) == (1, approx(0.4375), approx(0.65))
    assert ladder.rungs == approx([0.05, 0.139529, 0.157144, 0.177144, 0.221685, 0.278913, 0.328098], abs=2e-6)
    assert (ladder.excess, ladder.empirical_difference, ladder.risk_sum) == approx((0.05, -0.01, 0.65))
    assert (ladder.q_single, ladder.q_union) == approx((math.log(20) / 200, math.log(40) / 200))
    assert (ladder.allowance_single, ladder.allowance_union) == approx((0.149529, 0.167144), abs=2e-6)
    assert ladder.optimization == approx(0.01 / 0.75)
    assert {type(value) for value in vars(ladder).values()} == {int, float, np.ndarray}


def test_variance_is_zero_when_oracle_is_selected():
    ladder = core.bernstein_ladder(**BERNSTEIN_ARGUMENTS | {"empirical": [0.2, 0.4]})
    assert (ladder.pick, ladder.excess, ladder.variance) == (0, 0, 0)


@pytest.mark.parametrize("name", COLUMNS)
def test_bernstein_frames_match_scalar_calls(name):
    fixed = BERNSTEIN_ARGUMENTS | {"empirical": [0.2, 0.28, 0.6], "risks": [0.3, 0.35, 0.5]}
    frames = proofs.bernstein_frames(**fixed | {name: np.array(COLUMNS[name], float)[:, None]})
    assert frames.rungs.shape == (3, 7)
    for row, value in enumerate(COLUMNS[name]):
        assert_frame_equals(frames, row, core.bernstein_ladder(**fixed | {name: value}))


def test_pathwise_frames_match_scalar_calls():
    empirical, risks = [0.2, 0.28, 0.6], [0.3, 0.35, 0.5]
    frames = proofs.pathwise_frames(empirical, risks, [[0], [0.1], [0.5]])
    assert frames.pick.tolist() == [[0], [1], [2]]
    for row, epsilon in enumerate([0, 0.1, 0.5]):
        assert_frame_equals(frames, row, core.pathwise_comparison([empirical], risks, epsilon=epsilon))


@pytest.mark.parametrize("padded", [("empirical", "risks"), ("empirical",), ("risks",)])
def test_nan_padding_determines_M_per_frame(padded):
    random = np.random.default_rng(2)
    unpadded = {"empirical": random.random((8, 8)), "risks": random.random((8, 8))}
    arguments = unpadded | {name: np.where(np.tri(8, dtype=bool), unpadded[name], np.nan) for name in padded}
    bernstein = proofs.bernstein_frames(**arguments, n=50, delta=0.1, eta=0.3, epsilon=0.1)
    pathwise = proofs.pathwise_frames(**arguments, epsilon=0.1)
    assert bernstein.M.ravel().tolist() == list(range(1, 9))
    for row in range(8):
        empirical, risks = unpadded["empirical"][row, : row + 1], unpadded["risks"][row, : row + 1]
        assert_frame_equals(bernstein, row, core.bernstein_ladder(empirical, risks, 50, 0.1, 0.3, 0.1))
        assert_frame_equals(pathwise, row, core.pathwise_comparison([empirical], risks, epsilon=0.1))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(name, value) for name in COLUMNS for value in (None, np.array(COLUMNS[name]), [[COLUMNS[name][1]]])],
        *[("empirical", value) for value in ([0.1], [[0.1, 0.2]], [0.1, math.nan])],
        ("risks", []),
    ],
)
def test_bernstein_ladder_error_names_parameter(name, value):
    with pytest.raises(Refusal, match=f"^{name} must"):
        core.bernstein_ladder(**BERNSTEIN_ARGUMENTS | {name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [("losses", [0.1, 0.2]), ("losses", [[0.1]]), ("risks", 0.3), ("pick", 2), ("pick", [0]), ("epsilon", [0.1])],
)
def test_pathwise_comparison_error_names_parameter(name, value):
    with pytest.raises(Refusal, match=f"^{name} must"):
        core.pathwise_comparison(**{"losses": [[0.1, 0.2]], "risks": [0.1, 0.2], name: value})


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"n": [100, 200]}, "n"),
        ({"n": [[1], [2]], "eta": [[0.1], [0.2], [0.3]]}, "n and eta"),
        ({"risks": np.array([[0.1, 2]])}, "risks"),
        ({"risks": np.full((1, 2), np.nan)}, "empirical and risks"),
    ],
)
def test_bernstein_frames_error_names_parameter(change, name):
    with pytest.raises(Refusal, match=f"^{name} must"):
        proofs.bernstein_frames(**BERNSTEIN_ARGUMENTS | change)


@pytest.mark.parametrize("L", [1e-200, 1, 4, 1e200])
def test_hoeffding_union_bound_equals_delta_at_deviation(L):
    assert proofs.hoeffding_tail(200, 0.1 * L, L) == approx(2 * math.exp(-4))
    n, M = np.array([[1], [200], [1e12]]), [1, 8, 10**12]
    tail = proofs.hoeffding_tail(n, core.deviation_bound(n, M, 0.05, L), L)
    assert proofs.union_bound(tail, M) == approx(np.full((3, 3), 0.05))


@pytest.mark.parametrize(("variance", "L"), [(0.65, 1), (0, 1), (2, 4)])
def test_bernstein_tail_inverts_allowance(variance, L):
    t = brentq(lambda t: math.sqrt(2 * variance * t / 200) + 2 * L * t / 600 - 0.1, 0, 100)
    assert proofs.bernstein_allowance(200, t, variance, L) == approx(0.1)
    assert proofs.bernstein_tail(200, [0, 0.1], variance, L) == approx([1, math.exp(-t)], rel=1e-9, abs=0)
    deviation = proofs.bernstein_deviation(200, 8, 0.05, variance, L)
    assert proofs.union_bound(proofs.bernstein_tail(200, deviation, variance, L), 8) == approx(0.05)


@pytest.mark.parametrize("risk", [0.05, 0.5, 0.9])
def test_tail_bounds_dominate_binomial_tails(risk):
    deviation = np.linspace(0, 0.5, 51)
    below = binom.cdf(np.ceil(60 * (risk - deviation)) - 1, 60, risk)
    above = binom.sf(np.floor(60 * (risk + deviation)), 60, risk)
    assert (below + above <= proofs.hoeffding_tail(60, deviation)).all()
    assert (below <= proofs.bernstein_tail(60, deviation, risk * (1 - risk))).all()


def test_extreme_tail_arguments_return_finite_or_raise():
    assert proofs.hoeffding_tail(10**12, 1e300, 1e-250) == proofs.bernstein_tail(10**12, 1e300, 0, 1e-250) == 0
    with pytest.raises(Refusal, match="too extreme"):
        proofs.bernstein_allowance(1, 1e300, 1, 1e300)
    with pytest.raises(Refusal, match="^n and deviation must"):
        proofs.hoeffding_tail([1, 2], [0.1, 0.2, 0.3])
