import numpy as np
import pytest

from oracle_core import Refusal, fit_dictionary, hoeffding_bound
from oracle_core.solver import run_certified_search, run_local_search
from oracle_core.solver.certified_search import run_branch_and_bound

FREQUENCIES = np.linspace(0.25, 6, 100)


def predict_sinusoids(x):
    return 0.6 * np.sin(np.pi * FREQUENCIES * x[:, None])


def compute_scores(predictions, response):
    return np.array([np.mean((response - column) ** 2) for column in predictions.T])


def test_searches_match_reference_values():
    x, y = fit_dictionary(noise=0.2).points(10_000, seed=0)
    predictions = predict_sinusoids(x)
    scores = compute_scores(predictions, y)
    local = run_local_search(scores, start_index=50)
    assert local.selected_index == 63
    assert scores[63] - scores.min() == pytest.approx(0.29, abs=0.005)
    assert local.lower_bounds is None and local.certified_gap is None
    assert [len(run_certified_search(predictions, y, epsilon).best_scores) for epsilon in (0.01, 0)] == [21, 23]


@pytest.mark.parametrize(
    ("scores", "start_index", "min_improvement", "expected_indices", "expected_selection"),
    [
        ([0.3], 0, 0, [0], 0),
        ([0.5, 0.4, 0.3], 0, 0.01, [0, 1, 2], 2),
        ([0.1, 0.2, 0.5, 0.3], 2, 0.01, [2, 1, 3, 0], 0),
        ([0.5, 0.4995, 0.1], 0, 0.001, [0, 1], 1),
        ([0.5, 0.4995, 0.1], 0, 0, [0, 1, 2], 2),
        ([0.5, 0.25, 0.125], 0, 0.25, [0, 1, 2], 2),
        ([0.2, 0.2, 0.2, 0.0], 1, 0, [1, 0, 2], 1),
    ],
)
def test_local_search_follows_stopping_rule(scores, start_index, min_improvement, expected_indices, expected_selection):
    trace = run_local_search(scores, start_index, min_improvement)
    assert trace.evaluated_indices.tolist() == expected_indices
    assert trace.selected_index == expected_selection
    assert trace.best_scores[-1] == scores[expected_selection]


@pytest.mark.parametrize("seed", range(40))
def test_certified_gap_bounds_true_gap_at_every_evaluation(seed):
    generator = np.random.default_rng(seed)
    n, M, scale = generator.integers(1, 30), generator.integers(1, 40), 10.0 ** generator.integers(-20, 20)
    predictions = scale * np.cumsum(generator.normal(size=(n, M)).round(seed % 3), axis=1)
    response = predictions[:, generator.integers(M)] + scale * generator.normal(size=n) * (seed % 2)
    epsilon = scale**2 * generator.choice([0, 0.1, 3])
    scores = compute_scores(predictions, response)
    rounding = 1e-12 * scores.max()

    trace = run_certified_search(predictions, response, epsilon)
    assert len(set(trace.evaluated_indices)) == len(trace.evaluated_indices)
    assert np.all(trace.lower_bounds <= scores.min() + rounding)
    assert np.all(np.diff(trace.lower_bounds) >= -rounding)
    assert np.all((trace.best_scores - trace.lower_bounds)[:-1] > epsilon)
    assert 0 <= trace.certified_gap <= epsilon
    assert scores[trace.selected_index] - scores.min() <= trace.certified_gap + rounding
    _, candidate_bounds = run_branch_and_bound(scores, predictions.T, epsilon)
    assert np.all(candidate_bounds <= scores + rounding)


def test_certified_search_does_not_reevaluate_duplicates():
    assert len(run_certified_search([[0.1] * 9, [0.7] * 9], [0.5, 0.2]).evaluated_indices) == 1


def test_bound_at_certified_gap_covers_excess_and_bound_at_threshold_does_not():
    population = fit_dictionary(noise=0.2)
    excess = compute_scores(predict_sinusoids(population.grid), population.truth)
    excess -= excess.min()
    for seed in range(5):
        x, y = population.points(2000, seed)
        predictions = predict_sinusoids(x)
        trace = run_certified_search(predictions, y, epsilon=0.15)
        assert excess[trace.selected_index] <= hoeffding_bound(2000, 100, 0.05, trace.certified_gap, L=2.56).excess
        local = run_local_search(compute_scores(predictions, y), 50)
        assert excess[local.selected_index] > hoeffding_bound(2000, 100, 0.05, 0.001, L=2.56).excess


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (run_local_search, ([],), "scores"),
        (run_local_search, ([0.1, np.nan],), "scores"),
        (run_local_search, ([0.1], 1), "start_index"),
        (run_local_search, ([0.1], 0, -1), "min_improvement"),
        (run_certified_search, ([1, 2], [1, 2]), r"shape \(2,\)"),
        (run_certified_search, ([[1, 2]], [1, 2]), r"shape \(1, 2\)"),
        (run_certified_search, ([[]], [1]), "1 to 2,000 columns, not 0"),
        (run_certified_search, ([[0] * 2001], [1]), "not 2,001"),
        (run_certified_search, ([[np.inf]], [1]), "predictions"),
        (run_certified_search, ([[1]], ["a"]), "response"),
        (run_certified_search, ([[1]], [1], -1), "epsilon"),
    ],
)
def test_invalid_argument_raises_refusal(function, arguments, message):
    with pytest.raises(Refusal, match=message):
        function(*arguments)
