"""Intervals against a baseline: the definition solved with SciPy, and seeded coverage."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from oracle_core import Refusal, compare_to_baseline
from oracle_core.certificate import compute_baseline_comparisons
from tests.core.test_certificate import compute_upper_bound_by_definition


@pytest.mark.parametrize("seed", range(4))
def test_intervals_match_definition(seed):
    losses = np.random.default_rng(seed).beta(2, [5, 4, 2, 1], (80, 4))
    losses = (losses > 0.4) * 1.0 if seed % 2 else losses
    frame = compare_to_baseline(3 * losses, baseline=seed, delta=0.1, L=3)
    assert frame.loc[seed].tolist() == [0, 0, 0] and frame["difference"].is_monotonic_increasing
    for model in set(range(4)) - {seed}:
        x = (1 + losses[:, model] - losses[:, seed]) / 2
        lower, upper = (3 * (2 * compute_upper_bound_by_definition(values, 0.1 / 6) - 1) for values in (1 - x, x))
        assert frame.loc[model].tolist() == approx([3 * (2 * x.mean() - 1), -lower, upper], abs=1e-6)


def test_identical_models_give_closed_form_interval():
    half_width = 1 - (0.05 / 4) ** (1 / 100)
    assert compare_to_baseline(np.zeros((100, 3)), 0).loc[2].tolist() == approx([0, -half_width, half_width])


def test_intervals_have_simultaneous_coverage():
    generator, risks, delta = np.random.default_rng(0), np.array([0.3, 0.02, 0.3, 0.5]), 0.4
    differences, failure_count, trial_count = risks - risks[0], 0, 300
    for _ in range(trial_count):
        [comparison] = compute_baseline_comparisons(generator.random((60, 4)) < risks, 0, [delta])
        failure_count += ((differences < comparison.lower) | (differences > comparison.upper)).any()
    assert 0 < failure_count <= delta * trial_count


def test_sentences_state_direction_and_margin_in_score_units():
    losses = np.arange(1000)[:, None] < [300, 200, 400, 301]
    frame = pd.DataFrame(losses, columns=["production", "new\u202e", "old", "twin"])
    frame.attrs.update(L=1, score_range=(0, 1), is_rate=True)
    [comparison] = compute_baseline_comparisons(frame, "production", [0.05])
    lower, upper = 100 * comparison.lower, 100 * comparison.upper
    assert [comparison.describe_model(name) for name in frame] == [
        "“production” is the baseline.",
        f"“new\ufffd” is at least {-upper[1]:.2f} percentage points better than “production”.",
        f"“old” is at least {lower[2]:.2f} percentage points worse than “production”.",
        f"“twin” may be up to {-lower[3]:.3f} percentage points better than “production”, "
        f"or up to {upper[3]:.3f} percentage points worse.",
    ]
    summary = comparison.format_summary()
    assert "success rate of the baseline, “production”, was 70.00%" in summary and "the baseline, n and L" in summary
    assert summary.index("“new") < summary.index("“twin”") < summary.index("“old”")


@pytest.mark.parametrize(
    ("losses", "baseline", "message"),
    [
        ([[0, 1]], 2, "^baseline must"),
        ([[0, 1]], "a", "^baseline must"),
        ([[0, 1]], None, "^baseline must"),
        ([[0]], 0, "only one column"),
    ],
)
def test_invalid_baseline_is_rejected(losses, baseline, message):
    with pytest.raises(Refusal, match=message):
        compare_to_baseline(losses, baseline)


def test_masked_batch_matches_single_comparisons():
    losses, deltas = np.random.default_rng(0).random((500, 4)), [1e-6, 0.05, 0.5]
    comparisons = compute_baseline_comparisons(losses, 1, deltas, L=1, model_mask=np.arange(4) < 3)
    for delta, comparison in zip(deltas, comparisons, strict=True):
        expected = compare_to_baseline(losses, 1, delta, L=1).sort_index()
        assert comparison.lower == approx([*expected["lower"][:3], -np.inf], abs=1e-13)
        assert comparison.upper == approx([*expected["upper"][:3], np.inf], abs=1e-13)
