"""The projected excess against tiled tables, and its range against a direct bootstrap."""

import numpy as np
import pytest
from pytest import approx

from oracle_core import Refusal, certify


def draw_losses(seed, n, risks=(0.2, 0.22, 0.3)):
    return (np.random.default_rng(seed).random((n, len(risks))) < risks) * 1.0


@pytest.mark.parametrize("pick", range(3))
def test_curve_matches_certificates_of_tiled_tables(pick):
    losses = np.random.default_rng(pick).beta(2, [5, 5, 3], (30, 3))
    projection = certify(losses, pick, L=2).project_excess(row_counts=[30, 150, 3000])
    assert projection.excess == approx([certify(np.tile(losses, (k, 1)), pick, L=2).excess for k in (1, 5, 100)])
    assert projection.rows_range is None and (projection.lower <= projection.upper).all()


@pytest.mark.parametrize(("n", "pick"), [(200, 0), (1500, 1)])
@pytest.mark.slow
def test_range_matches_direct_bootstrap(n, pick):
    losses, generator, target = draw_losses(1, n), np.random.default_rng(2), 0.15
    certificates = [certify(losses[generator.integers(0, n, n)], pick) for _ in range(300)]
    excesses = np.array([certificate.excess for certificate in certificates])
    row_counts = np.array([c.rows_needed(target) if c.gap < 0.149 else np.inf for c in certificates])
    projection = certify(losses, pick).project_excess(target)
    at_n = certify(losses, pick).project_excess(row_counts=[n])
    # Each end must lie near its quantile of the direct bootstrap; the tolerance is three standard errors.
    assert (excesses < at_n.lower[0]).mean() <= 0.11 and (excesses <= at_n.upper[0]).mean() == approx(0.95, abs=0.06)
    assert [(row_counts <= end).mean() for end in projection.rows_range] == approx([0.05, 0.95], abs=0.06)


@pytest.mark.slow
def test_range_usually_contains_population_rows_needed():
    cells = np.repeat([[0, 0], [1, 0], [0, 1], [1, 1]], [70, 10, 10, 10], axis=0)
    expected, generator = certify(cells, 0).rows_needed(0.06), np.random.default_rng(0)
    ranges = [certify(generator.choice(cells, 600), 0).project_excess(0.06, seed=seed).rows_range for seed in range(60)]
    assert 0.78 <= np.mean([low <= expected <= (high or np.inf) for low, high in ranges]) < 1


def test_constant_table_has_degenerate_range():
    projection = certify(np.zeros((100, 2))).project_excess(0.01)
    expected = 1 - 0.05 ** (1 / projection.row_counts)
    assert projection.rows_range == (299, 299)
    assert projection.lower == approx(expected) and projection.upper == approx(expected)


def test_rows_range_handles_unreachable_and_trivial_targets():
    certificate = certify(draw_losses(0, 2000), pick=2)
    assert certificate.project_excess(0.001).rows_range == (None, None)
    assert certificate.project_excess(5).rows_range == (1, 1)


def test_projection_is_deterministic_per_seed():
    first, repeated, other = (certify(draw_losses(0, 300)).project_excess(seed=seed).upper for seed in (1, 1, 2))
    assert (first == repeated).all() and (first != other).any()


@pytest.mark.parametrize(
    ("name", "value"), [("target", 0), ("row_counts", [0]), ("row_counts", [5] * 201), ("seed", -1)]
)
def test_invalid_argument_error_names_parameter(name, value):
    with pytest.raises(Refusal, match=f"^{name} must"):
        certify(np.zeros((5, 2))).project_excess(**{name: value})
