import inspect
import itertools

import mpmath
import numpy as np
import pytest
from pytest import approx

import oracle_core as core
from oracle_core import Refusal, best_eta, hoeffding_bound, loss_bound, squared_error_bound
from oracle_core.bounds.base import build_bound, check_bound_parameters

BASE_ARGUMENTS = {"n": 500, "M": 5, "delta": 0.1, "L": 1, "r_star": 0.05}


def matches_digits(value, text):
    return f"{value:.{len(text.partition('.')[2])}f}" == text


def compute_example_bound(name, variant=0):
    case = core.EXAMPLES[name].cases()[variant]
    return squared_error_bound(L=loss_bound(case.pop("B")), **case)


def draw_parameters(seed, size=400):
    random = np.random.default_rng(seed)
    L = 10 ** random.uniform(-3, 3, size)
    return {
        "n": np.round(10 ** random.uniform(0, 11, size)),
        "M": np.round(10 ** random.uniform(0, 11, size)),
        "delta": 10 ** -random.uniform(0.4, 30, size),
        "L": L,
        "r_star": L * random.uniform(0, 0.4, size),
        "epsilon": L * random.uniform(0, 0.1, size),
    }


def test_hoeffding_examples_match_published_values():
    case = core.EXAMPLES["hoeffding"].settings
    bound, a = hoeffding_bound(**case), core.deviation_bound(200, 8, 0.05)
    assert matches_digits(400 * a**2, "5.7683") and matches_digits(a, "0.1201")
    assert matches_digits(bound.penalty, "0.2402") and matches_digits(bound.excess, "0.2502")
    tight, loose = (hoeffding_bound(**case) for case in core.EXAMPLES["tolerance"].cases())
    a = core.deviation_bound(1000, 4, 0.1)
    assert (
        matches_digits(2000 * a**2, "4.3820")
        and matches_digits(a, "0.04681")
        and matches_digits(tight.penalty, "0.09362")
    )
    assert matches_digits(tight.excess, "0.09862") and matches_digits(loose.excess, "0.29362")


def test_squared_error_examples_match_published_values():
    constants = compute_example_bound("constants")
    assert (loss_bound(1), constants.oracle_factor, constants.oracle_term) == (4, 3, 0.75)
    assert matches_digits(constants.penalty, "0.873460") and matches_digits(constants.total, "1.623460")
    separation = compute_example_bound("separation")
    assert separation.oracle_factor == approx(5 / 3) and matches_digits(separation.oracle_term, "0.13333")
    assert matches_digits(separation.penalty, "0.659346") and matches_digits(separation.penalty, "0.65935")
    assert matches_digits(separation.total, "0.792679") and matches_digits(separation.total, "0.7927")
    quarter, half = compute_example_bound("tuning", 0), compute_example_bound("tuning", 1)
    assert matches_digits(quarter.oracle_term, "0.0833333") and matches_digits(quarter.penalty, "0.04868295")
    assert matches_digits(quarter.total, "0.1320163") and matches_digits(half.oracle_term, "0.15")
    assert matches_digits(half.penalty, "0.0417282") and matches_digits(half.total, "0.1917282")
    assert matches_digits(half.penalty / (16 / 3), "0.00782405") and matches_digits(
        500 * half.penalty / (16 / 3), "3.912023"
    )


def test_gap_example_matches_published_values():
    case = core.EXAMPLES["gap"].settings
    assert core.optimization_gap(case["risks"], case["pick"]) == approx(0.04)
    assert core.is_approximate_minimizer(**case) is True
    assert core.is_approximate_minimizer(case["risks"], 0, [0.03, 0.05]).tolist() == [False, True]


@pytest.mark.parametrize("scale", [1, 1e-15, 1e9])
def test_rounding_tolerance_is_relative(scale):
    risks = [0.30 * scale, 0.32 * scale]
    assert core.is_approximate_minimizer(risks, 1, 0.02 * scale)
    assert not core.is_approximate_minimizer(risks, 1, 0.0199999999 * scale)


@pytest.mark.parametrize(
    ("extra", "at_quarter", "eta", "tuned"),
    [
        ({"epsilon": 0.01}, "0.14534961962", "0.20138601655", "0.14291800964"),
        ({}, "0.1320163", "0.20828893", "0.13034288"),
        ({"sharp": True}, "0.11115216", "0.15919449", "0.10436375"),
    ],
)
def test_tuned_bound_matches_reference_values(extra, at_quarter, eta, tuned):
    assert matches_digits(squared_error_bound(eta=0.25, **BASE_ARGUMENTS, **extra).total, at_quarter)
    assert matches_digits(best_eta(**BASE_ARGUMENTS, **extra), eta)
    assert matches_digits(squared_error_bound(eta=None, **BASE_ARGUMENTS, **extra).total, tuned)


def test_sharp_form_matches_reference_value():
    assert matches_digits(squared_error_bound(200, 10, 0.05, 0.25, 4, 0.08, sharp=True).total, "0.51010257")


@pytest.mark.parametrize(
    ("n", "M", "delta"), list(itertools.product([1, 7211, 10**12], [1, 10**12], [1e-300, 0.05, 1 - 1e-12]))
)
def test_extreme_parameters_match_mpmath(n, M, delta):
    with mpmath.workdps(50):
        d, eta, r = mpmath.mpf(delta), mpmath.mpf(1e-9), mpmath.mpf(0.3)
        q = mpmath.log(M / d) / n
        fixed = (1 + eta) / (1 - eta) * r + q / (1 - eta) * (1 / eta + mpmath.mpf(2) / 3) - r
        tuned = 2 * q / 3 + 2 * q + 2 * mpmath.sqrt(q * (2 * r + 2 * q / 3 + q))
        hoeffding = 2 * mpmath.sqrt(mpmath.log(2 * M / d) / (2 * n))
    assert squared_error_bound(n, M, delta, 1e-9, 1, 0.3).excess == approx(float(fixed), rel=1e-12, abs=0)
    assert squared_error_bound(n, M, delta, None, 1, 0.3).excess == approx(float(tuned), rel=1e-12, abs=0)
    assert hoeffding_bound(n, M, delta, r_star=0.3).excess == approx(float(hoeffding), rel=1e-12, abs=0)


@pytest.mark.parametrize("extra", [None, {"eta": 0.3}, {"eta": None}, {"eta": 0.8, "sharp": True}])
def test_total_is_sum_of_terms_and_monotone(extra):
    def compute_bound(**settings):
        return hoeffding_bound(**settings) if extra is None else squared_error_bound(**settings, **extra)

    settings = draw_parameters(1)
    initial_bound = compute_bound(**settings)
    assert initial_bound.oracle_term + initial_bound.penalty + initial_bound.optimization == approx(
        initial_bound.total, rel=1e-14
    )
    assert (initial_bound.excess > initial_bound.floor).all()
    for name, sign in {"n": -1, "delta": -1, "M": 1, "L": 1, "r_star": 1, "epsilon": 1}.items():
        assert (
            sign * (compute_bound(**settings | {name: 2 * settings[name]}).total - initial_bound.total) > 0
        ).all(), name


@pytest.mark.parametrize("sharp", [False, True])
def test_best_eta_minimizes_excess(sharp):
    settings = draw_parameters(2) | {"sharp": sharp}
    etas = np.geomspace(1e-8, 0.999, 600)[:, None]
    tuned = squared_error_bound(eta=None, **settings).excess
    assert (squared_error_bound(eta=etas, **settings).excess >= tuned * (1 - 1e-14)).all()
    assert (best_eta(**settings) < 0.5).all()


def test_every_field_broadcasts():
    bound = squared_error_bound([[10], [20]], [1, 2, 3], 0.1, 0.25, 1, 0.05)
    assert {np.shape(field) for field in vars(bound).values()} == {(2, 3)}
    assert bound.total[1, 2] == squared_error_bound(20, 3, 0.1, 0.25, 1, 0.05).total


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n", v) for v in (0, 2.5, "abc", None, True, 10**400, [5, -1], [[1], [1, 2]])],
        *[("delta", v) for v in (0, 1, float("nan"))],
        ("M", 1e99),
        ("eta", 1),
        *[("L", v) for v in (0, 1e-300, 9e-251, 2e300)],
        ("r_star", 1.5),
        ("epsilon", float("inf")),
        *[("sharp", v) for v in ("no", None, 2, np.array([True, False]))],
        pytest.param("M", 10**5000, id="M-too-long-to-print"),
    ],
)
def test_invalid_argument_error_names_parameter(name, value):
    with pytest.raises(Refusal, match=f"^{name} must be"):
        squared_error_bound(**BASE_ARGUMENTS | {"eta": 0.25, name: value})


def test_overflow_raises_refusal():
    with pytest.raises(Refusal, match="too extreme"):
        squared_error_bound(1, 5, 0.1, 1e-300, 1e300, 0)


def test_oracle_risk_may_equal_the_loss_bound():
    assert hoeffding_bound(10, 2, 0.1, r_star=0.49, L=loss_bound(0.35)).oracle_term == 0.49


def test_r_star_above_L_error_states_both_values():
    with pytest.raises(Refusal, match=r"at most L = 0\.5, the largest possible loss, not 0\.7\."):
        hoeffding_bound(10, 2, 0.1, r_star=[0.2, 0.7], L=[[1], [0.5]])


@pytest.mark.parametrize("L", [1e-250, loss_bound(1e-100), loss_bound(1e100), 1e300])
@pytest.mark.parametrize("sharp", [False, True])
def test_bounds_match_mpmath_across_range_of_L(L, sharp):
    corners = itertools.product([1, 10**12], [1, 10**12], [1e-300, 1 - 2**-53], [0, 1], [0, 1])
    for n, M, delta, r_share, epsilon_share in corners:
        r_star, epsilon = r_share * L, epsilon_share * L
        with mpmath.workdps(60):
            Lq = L * mpmath.log(M / mpmath.mpf(delta)) / n
            C, K, A = Lq / (1 + sharp), 2 * Lq / 3 + epsilon, 2 * mpmath.mpf(r_star)
            a = L * mpmath.sqrt(mpmath.log(2 * M / mpmath.mpf(delta)) / (2 * n))
            expected = [
                a,
                2 * a + epsilon,
                (A / 4 + 4 * C + K) * 4 / 3,
                1 / (1 + mpmath.sqrt(1 + (A + K) / C)),
                K + 2 * C + 2 * mpmath.sqrt(C * (A + K + C)),
            ]
        actual = [
            core.deviation_bound(n, M, delta, L),
            hoeffding_bound(n, M, delta, epsilon, r_star, L).excess,
            squared_error_bound(n, M, delta, 0.25, L, r_star, epsilon, sharp).excess,
            best_eta(n, M, delta, L, r_star, epsilon, sharp),
            squared_error_bound(n, M, delta, None, L, r_star, epsilon, sharp).excess,
        ]
        assert actual == approx([float(value) for value in expected], rel=1e-12, abs=0)


@pytest.mark.parametrize(
    "function", [hoeffding_bound, squared_error_bound, best_eta, core.deviation_bound, core.crossings]
)
def test_broadcast_error_names_both_parameters(function):
    valid_arguments = BASE_ARGUMENTS | {"eta": 0.25, "epsilon": 0.01}
    valid_arguments = {
        name: value for name, value in valid_arguments.items() if name in inspect.signature(function).parameters
    }
    for first_name, second_name in itertools.combinations(valid_arguments, 2):
        with pytest.raises(
            Refusal,
            match=f"^({first_name} and {second_name}|{second_name} and {first_name}) must have shapes that broadcast",
        ):
            function(
                **valid_arguments
                | {first_name: [valid_arguments[first_name]] * 2, second_name: [[valid_arguments[second_name]] * 3]}
            )


def test_int32_counts_do_not_overflow():
    counts = np.array([2**31 - 1], np.int32)
    assert hoeffding_bound(counts, counts, 0.1).excess == approx(2 * np.sqrt(np.log(20 * 2.0**31) / 2.0**32))


def test_inverses_accept_custom_bound():
    def compute_chebyshev_bound(n, M, delta, epsilon=0, r_star=0, L=1):
        s = check_bound_parameters(n, M, delta, L, r_star, epsilon)
        penalty = s.L * np.sqrt(s.M / s.delta / s.n)
        return build_bound(s.r_star, inflation=0, penalty=penalty, optimization=s.epsilon, floor=s.epsilon)

    assert core.required_n(compute_chebyshev_bound, 0.3, M=4, delta=0.1) == 445  # 40 / 0.09 = 444.4
    assert core.allowed_M(compute_chebyshev_bound, 0.3, n=1500, delta=0.1) == 13  # 150 × 0.09 = 13.5
    assert core.allowed_epsilon(compute_chebyshev_bound, 0.3, n=1000, M=4, delta=0.1) == approx(0.1)


@pytest.mark.parametrize(
    ("n", "eta", "largest"),
    [(730, 0.25, "penalty"), (731, 0.25, "oracle"), (10**5, 0.099, "optimization"), (10**5, 0.101, "oracle")],
)
def test_dominant_term_changes_at_thresholds(n, eta, largest):
    bound = squared_error_bound(**BASE_ARGUMENTS | {"n": n, "eta": eta, "epsilon": 0.01})
    shares = {"oracle": bound.oracle_term - 0.05, "penalty": bound.penalty, "optimization": bound.optimization}
    assert max(shares, key=shares.get) == largest
