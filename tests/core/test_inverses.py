import functools

import numpy as np
import pytest
from pytest import approx

from oracle_core import (
    Refusal,
    UnreachableTarget,
    allowed_epsilon,
    allowed_M,
    crossings,
    deviation_bound,
    hoeffding_bound,
    required_n,
    squared_error_bound,
)
from oracle_core.numerics.monotone_search import find_last_true

SQUARED_ERROR_ARGUMENTS = {"M": 5, "delta": 0.1, "L": 1, "r_star": 0.05}
INVERSE_CASES = [
    (required_n, "n", {"M": 8, "delta": 0.05}),
    (allowed_M, "M", {"n": 1000, "delta": 0.05}),
    (allowed_epsilon, "epsilon", {"n": 1000, "M": 8, "delta": 0.05}),
]


def test_inverses_match_reference_values():
    assert required_n(hoeffding_bound, excess=0.05, M=8, delta=0.05, epsilon=0.01) == 7211
    assert allowed_M(hoeffding_bound, excess=0.12, n=1000, delta=0.1, epsilon=0.005) == 37
    assert allowed_epsilon(hoeffding_bound, excess=0.12, n=1000, M=4, delta=0.1) == approx(0.02638347758, abs=5e-12)
    assert required_n(squared_error_bound, excess=0.05, eta=0.25, **SQUARED_ERROR_ARGUMENTS) == 1461
    assert required_n(squared_error_bound, excess=0.05, eta=None, **SQUARED_ERROR_ARGUMENTS) == 1041
    assert vars(crossings(eta=0.25, **SQUARED_ERROR_ARGUMENTS)) == {"first": 80, "last": 6749}


def test_unreachable_target_error_states_floor():
    with pytest.raises(UnreachableTarget, match=r"floor is 0\.05,"):
        required_n(hoeffding_bound, excess=0.05, M=8, delta=0.05, epsilon=0.05)
    with pytest.raises(UnreachableTarget, match=r"floor is 0\.0333333,"):
        required_n(squared_error_bound, excess=0.03, eta=0.25, **SQUARED_ERROR_ARGUMENTS)
    with pytest.raises(UnreachableTarget, match="above 10¹²"):
        required_n(hoeffding_bound, excess=1e-9, M=8, delta=0.05)
    with pytest.raises(UnreachableTarget, match="at M = 1"):
        allowed_M(hoeffding_bound, excess=0.01, n=10, delta=0.05)
    with pytest.raises(UnreachableTarget, match="at epsilon = 0"):
        allowed_epsilon(hoeffding_bound, excess=0.01, n=10, M=2, delta=0.05)
    assert allowed_M(hoeffding_bound, excess=[0.01, 5], n=10, delta=0.05, otherwise=0).tolist() == [0, 10**12]


@pytest.mark.parametrize("size", [1, 7, 2000])
@pytest.mark.parametrize(
    ("bound", "extra"),
    [(hoeffding_bound, {}), (squared_error_bound, {"eta": 0.2}), (squared_error_bound, {"eta": None})],
)
def test_inverse_meets_target_and_next_value_does_not(bound, extra, size):
    random = np.random.default_rng(size)
    parameters = extra | {
        "n": np.round(10 ** random.uniform(1, 9, size)),
        "M": np.round(10 ** random.uniform(0, 3, size)),
        "delta": 10 ** -random.uniform(1, 6, size),
        "epsilon": random.uniform(0, 0.02, size),
        "r_star": random.uniform(0, 0.2, size),
        "L": 1,
    }
    initial_bound = bound(**parameters)
    target = initial_bound.floor + (initial_bound.excess - initial_bound.floor) * random.uniform(1, 1.1, size)
    for inverse, name, get_next_value in (
        (required_n, "n", lambda n: n - 1),
        (allowed_M, "M", lambda M: M + 1),
        (allowed_epsilon, "epsilon", lambda epsilon: epsilon * (1 + 1e-9)),
    ):
        rest = {key: value for key, value in parameters.items() if key != name}
        solution = inverse(bound, excess=target, **rest)
        assert (bound(**rest, **{name: solution}).excess <= target).all()
        assert (bound(**rest, **{name: get_next_value(solution)}).excess > target).all()


@pytest.mark.parametrize("seed", range(30))
def test_crossings_match_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    parameters = {
        "M": 1 + seed,
        "delta": random.uniform(0.01, 0.5),
        "L": 1,
        "r_star": random.uniform(0, 0.3) * (seed % 5 > 0),
    }
    parameters["epsilon"], eta = random.choice([0, 0.02]), random.choice([None, 0.1, 0.25, 0.6])
    n = np.arange(1, 50_001)
    is_tighter = squared_error_bound(n, eta=eta, **parameters).excess < hoeffding_bound(n, **parameters).excess
    result = crossings(eta=eta, **parameters)
    assert (is_tighter == ((result.first <= n) & (n <= result.last))).all()


@pytest.mark.parametrize("size", [1, 30, 3000])
@pytest.mark.parametrize("error", [None, 0, 0.4, 3, -1e9, np.inf, np.nan])
def test_find_last_true_is_independent_of_guess(size, error):
    boundary = np.random.default_rng(size).integers(4, 10**12, size, dtype=np.int64)
    boundary[1:4] = [4, 5, 10**12][: size - 1]  # true nowhere, only at the first value, and everywhere

    def is_within_boundary(probes):
        assert ((5 <= probes) & (probes <= 10**12) & (probes % 1 == 0)).all()
        return probes <= boundary

    guess = None if error is None else boundary + error
    assert (find_last_true(is_within_boundary, np.full(size, 5), 10**12, guess) == boundary).all()


@pytest.mark.parametrize(("bound", "extra"), [(hoeffding_bound, {}), (squared_error_bound, {"eta": 0.2, "L": 1})])
@pytest.mark.parametrize(("inverse", "unknown", "rest"), INVERSE_CASES)
def test_vectorized_inverse_calls_bound_three_times(bound, extra, inverse, unknown, rest):
    calls = []

    def record_call(**arguments):
        calls.append(arguments)
        return bound(**arguments)

    inverse(record_call, np.geomspace(0.001, 5, 125)[:, None], otherwise=0, r_star=0.05, **rest, **extra)
    assert len(calls) == 3


def test_results_exceed_int32_range():
    n = required_n(hoeffding_bound, [1e-5], M=np.array([8], np.int32), delta=0.05, otherwise=np.int32(0))
    assert n.tolist() == [115_366_419_916]  # 2 log(320) × 10¹⁰ = 115,366,419,915.9
    assert type(required_n(hoeffding_bound, 1e-5, M=8, delta=0.05)) is int
    assert crossings(5, 0.1, None, 1, 0.05).last == 10**12


@pytest.mark.parametrize(("inverse", "unknown", "rest"), INVERSE_CASES)
def test_empty_input_returns_empty_array(inverse, unknown, rest):
    assert inverse(hoeffding_bound, [], **rest).shape == crossings([], 0.1, 0.2, 1, 0).first.shape == (0,)


@pytest.mark.parametrize(("inverse", "unknown", "rest"), INVERSE_CASES)
class TestInvalidArguments:
    @pytest.mark.parametrize("bound", [None, "hoeffding", 0.5, len, max, dict, deviation_bound, lambda **_: 0.1])
    def test_rejects_non_bound_function(self, inverse, unknown, rest, bound):
        with pytest.raises(Refusal, match="^bound "):
            inverse(bound, 0.5, **rest)

    def test_rejects_missing_and_unknown_arguments(self, inverse, unknown, rest):
        with pytest.raises(Refusal, match="squared_error_bound .* missing .*'eta'"):
            inverse(squared_error_bound, 0.5, **rest)
        misspelt = {name.replace("delta", "detla"): value for name, value in rest.items()}
        with pytest.raises(Refusal, match="'detla'"):
            inverse(functools.partial(hoeffding_bound, L=2), 0.5, **misspelt)
        with pytest.raises(Refusal, match=f"^{unknown} must be omitted"):
            inverse(hoeffding_bound, 0.5, **rest, **{unknown: 1})

    def test_rejects_incompatible_shapes(self, inverse, unknown, rest):
        with pytest.raises(Refusal, match="^excess and delta must have shapes that broadcast"):
            inverse(hoeffding_bound, [0.5, 0.6], **rest | {"delta": [0.1, 0.2, 0.3]})

    @pytest.mark.parametrize("otherwise", ["never", [1, 2, 3], 10**30])
    def test_rejects_invalid_otherwise(self, inverse, unknown, rest, otherwise):
        with pytest.raises(Refusal, match="^otherwise must"):
            inverse(hoeffding_bound, [1e-9, 0.5], otherwise=otherwise, **rest)

    def test_propagates_type_error_from_bound(self, inverse, unknown, rest):
        with pytest.raises(TypeError, match="len"):
            inverse(lambda **_: len(5), 0.5, **rest)
