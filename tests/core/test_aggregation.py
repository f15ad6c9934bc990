import itertools

import numpy as np
import pytest
from scipy import optimize, stats

from oracle_core import Refusal, fit_dictionary
from oracle_core.aggregation import Aggregate, compute_aggregation_bound, compute_selection_lower_bound, fit_aggregate
from oracle_core.aggregation.simulation import simulate_aggregation


def compute_q(weights, predictions, response):
    scores = np.mean((response[:, None] - predictions) ** 2, axis=0)
    return np.mean((response - predictions @ weights) ** 2) / 2 + weights @ scores / 2


def compute_q_gradient(weights, predictions, response):
    scores = np.mean((response[:, None] - predictions) ** 2, axis=0)
    return -(response - predictions @ weights) @ predictions / len(response) + scores / 2


def test_bounds_match_reference_values():
    expected = [0.16218162, 0.07349732, 0.01644619]
    assert compute_selection_lower_bound([101, 500, 10_001], 0.05) == pytest.approx(expected, abs=5e-9)
    assert compute_aggregation_bound(500, 5, 0.1, 1).excess == pytest.approx(0.05521461, abs=5e-9)
    n = np.arange(1, 400)
    is_below = compute_aggregation_bound(n, 2, 0.05, 1).excess < compute_selection_lower_bound(n, 0.05)
    assert n[is_below][0] == 180


def test_aggregation_bound_has_unit_oracle_factor():
    bound = compute_aggregation_bound(500, 5, 0.1, L=4, r_star=0.3, epsilon=0.01)
    assert (bound.oracle_factor, bound.oracle_term, bound.optimization, bound.floor) == (1, 0.3, 0.01, 0.01)
    assert bound.total == pytest.approx(0.31 + 20 * np.log(250) / 500)


@pytest.mark.parametrize("delta", [1e-300, 1e-12, 0.001, 0.05, 0.3, 0.4999])
def test_selection_lower_bound_matches_student_quantile(delta):
    n = np.array([1, 2, 3, 4, 17, 100, 5001, 10**6, 10**9, 10**12])
    degrees = 2 * np.ceil(n / 2)
    expected = 1 / np.sqrt(1 + degrees / stats.t.isf(delta, degrees) / stats.t.isf(delta, degrees))
    assert compute_selection_lower_bound(n, delta, L=3) == pytest.approx(3 * expected, rel=1e-6)


@pytest.mark.parametrize("n", [1, 2, 9, 10, 500])
def test_majority_vote_errs_with_probability_delta_at_lower_bound(n):
    votes = stats.binom(n, (1 - compute_selection_lower_bound(n, 0.05)) / 2)
    assert votes.sf(n / 2) + votes.pmf(n / 2) / 2 == pytest.approx(0.05, rel=1e-11)


def test_no_selection_rule_beats_lower_bound():
    n, delta = 3, 0.2
    gap = compute_selection_lower_bound(n, delta)
    ones = np.array([sum(sample) for sample in itertools.product([0, 1], repeat=n)])
    p = (1 + gap) / 2
    rules = np.array(list(itertools.product([0, 1], repeat=2**n)))
    errors = [(1 - rules) @ (p**ones * (1 - p) ** (n - ones)), rules @ ((1 - p) ** ones * p ** (n - ones))]
    assert np.max(errors, axis=0).min() == pytest.approx(delta)


def test_selection_lower_bound_is_zero_from_delta_one_half():
    assert compute_selection_lower_bound(10, [0.5, 0.99]).tolist() == [0, 0]
    assert type(compute_selection_lower_bound(10, 0.5)) is float


@pytest.mark.parametrize(("positive_count", "expected_weight"), [(60, 0.7), (80, 1), (50, 0.5)])
def test_fit_aggregate_matches_reference_weights(positive_count, expected_weight):
    aggregate = fit_aggregate([[0.5, -0.5]] * 100, [0.5] * positive_count + [-0.5] * (100 - positive_count))
    assert aggregate.weights == pytest.approx([expected_weight, 1 - expected_weight])
    assert aggregate.predict([0.5, -0.5]) == pytest.approx(expected_weight - 0.5)


@pytest.mark.parametrize("seed", range(15))
def test_fit_aggregate_matches_scipy(seed):
    generator = np.random.default_rng(seed)
    n, M = generator.integers(1, 60), generator.integers(1, 12)
    predictions, response = generator.uniform(-1, 1, (n, M)), generator.uniform(-0.3, 0.3, n)
    predictions[:, -1] = predictions[:, 0]
    expected = optimize.minimize(
        compute_q,
        np.full(M, 1 / M),
        (predictions, response),
        "SLSQP",
        compute_q_gradient,
        bounds=[(0, 1)] * M,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-13,
    )
    for epsilon in (0, 1e-8, 0.05):
        aggregate = fit_aggregate(predictions, response, epsilon)
        weights, gradient = aggregate.weights, compute_q_gradient(aggregate.weights, predictions, response)
        assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
        assert aggregate.duality_gap == pytest.approx(gradient @ weights - gradient.min(), abs=1e-14)
        assert aggregate.duality_gap <= epsilon + 1e-13
        assert -1e-9 <= compute_q(weights, predictions, response) - expected.fun <= aggregate.duality_gap + 1e-9


@pytest.mark.parametrize("scale", [1e-40, 1, 1e40])
def test_fit_aggregate_is_scale_invariant(scale):
    response = np.repeat([0.5, -0.5], [60, 40]) * scale
    assert fit_aggregate([[scale / 2, -scale / 2]] * 100, response, 0).weights == pytest.approx([0.7, 0.3])


def test_proof_identities_hold_on_random_distributions():
    generator = np.random.default_rng(0)
    for _ in range(100):
        predictions, response = generator.uniform(-0.5, 0.5, (6, 4)), generator.uniform(-0.5, 0.5, 6)
        masses, weights = generator.dirichlet(np.ones(6)), generator.dirichlet(np.ones(4))
        risks = masses @ (response[:, None] - predictions) ** 2
        oracle = risks.argmin()
        xi, h = (response - predictions[:, oracle])[:, None, None], predictions - predictions[:, [oracle]]
        h_j, h_k = h[:, :, None], h[:, None, :]
        S = (h_j**2 + h_k**2) / 4
        T = xi * (h_j + h_k) - h_j * h_k - S
        gradient = compute_q_gradient(weights, predictions, response)
        assert gradient @ weights - gradient[oracle] == pytest.approx(-np.mean(T @ weights @ weights))
        excess = masses @ (response - predictions @ weights) ** 2 - risks[oracle]
        assert excess == pytest.approx(-masses @ ((T + S) @ weights @ weights))


def test_proof_variance_and_range_bounds_hold_on_grid():
    y, f_o, f_j, f_k = np.meshgrid(*[np.linspace(-0.5, 0.5, 17)] * 4)
    h_j, h_k = f_j - f_o, f_k - f_o
    S = (h_j**2 + h_k**2) / 4
    T = (y - f_o) * (h_j + h_k) - h_j * h_k - S
    assert np.all(T**2 <= 8 * S) and T.min() >= -1.5 and T.max() <= 1.25


def test_aggregation_bound_covers_instance_on_which_winner_violates_it():
    n, delta = 2000, 0.05
    gap = 0.8 * compute_selection_lower_bound(n, delta)
    level = compute_aggregation_bound(n, 2, delta, 1).excess
    counts = np.random.default_rng(0).binomial(n, (1 + gap) / 2, 300)
    assert gap > level and np.mean(counts < n / 2) > delta
    for count in np.unique(counts):
        aggregate = fit_aggregate(np.tile([0.5, -0.5], (n, 1)), np.repeat([0.5, -0.5], [count, n - count]))
        excess = (aggregate.predict([0.5, -0.5]) - gap / 2) ** 2 - (0.5 - gap / 2) ** 2
        assert excess <= level + aggregate.duality_gap


@pytest.mark.parametrize(("family", "M"), [("polynomials", 10), ("kernels", 30), ("polynomials", 1)])
def test_simulate_aggregation_matches_fit_on_raw_points(family, M):
    dictionary = fit_dictionary(M=M, family=family, seed=265)
    result = simulate_aggregation(dictionary, [[300], [20]], seed=4, epsilon=1e-12)
    for frame, n in enumerate((300, 20)):
        x, y, losses = dictionary.sample(n, seed=4)
        curve = fit_aggregate(dictionary.predict(x), y, 1e-12).predict(dictionary.predictions.T)
        risk = np.mean((curve - dictionary.truth) ** 2) + dictionary.noise**2 / 3
        winner = losses.mean(axis=0).argmin()
        assert result.mixture_excess[frame, 0] == pytest.approx(risk - dictionary.r_star, abs=1e-8)
        assert result.winner_indices[frame, 0] == winner
        assert result.winner_excess[frame, 0] == pytest.approx(dictionary.risks[winner] - dictionary.r_star)


def test_mean_excess_matches_reference_values():
    polynomials = simulate_aggregation(fit_dictionary(seed=265), 300, 150)
    assert polynomials.winner_excess.mean() == pytest.approx(0.0011, abs=5e-4)
    assert polynomials.mixture_excess.mean() == pytest.approx(-0.0024, abs=5e-4)
    kernels = simulate_aggregation(fit_dictionary(M=200, family="kernels", seed=265), 300, 150)
    assert [kernels.winner_excess.mean(), kernels.mixture_excess.mean()] == pytest.approx([0.0002] * 2, abs=1e-4)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (compute_selection_lower_bound, (0, 0.05), "n must"),
        (compute_selection_lower_bound, (10, 1), "delta must"),
        (compute_selection_lower_bound, ([1, 2], [0.1] * 3), "broadcast"),
        (compute_aggregation_bound, (10, 2, 0.05, 1, 2), "r_star must"),
        (compute_aggregation_bound, (1, 10**12, 1e-300, 1e301), "L must"),
        (fit_aggregate, ([[1, 2]], [1, 2]), "shape"),
        (fit_aggregate, ([[np.nan]], [1]), "predictions"),
        (fit_aggregate, ([[1]], [1], [0, 1]), "epsilon"),
        (Aggregate(np.array([0.5, 0.5]), 0).predict, ([[1, 2, 3]],), "M = 2 columns"),
    ],
)
def test_invalid_argument_raises_refusal(function, arguments, message):
    with pytest.raises(Refusal, match=message):
        function(*arguments)


def test_many_trials_match_fit_on_raw_points():
    dictionary, n, trials = fit_dictionary(M=3), 20, 5
    uniform = 201 * np.random.default_rng([7, 1]).random((n, trials))
    result = simulate_aggregation(dictionary, n, trials, seed=7, epsilon=0)
    for draws, weights in zip(uniform.T, result.weights[0], strict=True):
        indices = draws.astype(int)
        response = dictionary.truth[indices] + 2 * dictionary.noise * (draws - indices - 0.5)
        expected = fit_aggregate(dictionary.predictions.T[indices], response, epsilon=0)
        assert weights == pytest.approx(expected.weights, abs=1e-9)
