import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import brentq, minimize_scalar
from scipy.stats import binom

from oracle_core import EXAMPLES, Refusal, UnreachableTarget, certify, compare_to_baseline
from oracle_core.certificate import certify_each
from oracle_core.certificate.confidence_bounds import CompressedSamples
from oracle_core.tables import example_table

TABLE = np.array(EXAMPLES["pathwise"].settings["losses"])


def compute_upper_bound_by_definition(x, alpha):
    def compute_residual(m):
        best = minimize_scalar(
            lambda c: -np.log1p(c * (m - x) / (1 - m)).sum(), bounds=(0, 1), options={"xatol": 1e-12}
        )
        return -best.fun - math.log(1 / alpha)

    return brentq(compute_residual, x.mean(), 1 - 1e-9)


def compute_upper_bound(values, level):
    return CompressedSamples(values[None]).compute_upper_bounds(np.array([level]))[0, 0]


def test_certificates_match_reference_values():
    for ones, expected in ((1, 0.378391), (5, 0.787088), (9, 0.994489)):
        assert compute_upper_bound(np.arange(10) < ones, 0.2) == approx(expected, abs=1e-6)
    assert certify(np.zeros((100, 2))).excess == approx(1 - 0.05 ** (1 / 100), rel=1e-10)
    small, large = certify(TABLE, pick=1, L=1), certify(np.tile(TABLE, (40, 1)), pick=1, L=1)
    assert (small.excess, small.may_be_best, small.gap) == (approx(0.53937766, abs=5e-9), [0, 1, 2], approx(0.02))
    assert (large.excess, large.may_be_best) == (approx(0.05431458, abs=5e-9), [0, 1])
    assert large.risk == approx(0.34046782, abs=5e-9)


@pytest.mark.parametrize("seed", range(8))
def test_upper_bound_matches_definition(seed):
    x = np.random.default_rng(seed).beta(0.3 + seed, 2, 30 * 2**seed)
    assert compute_upper_bound(x, math.log(20) / len(x)) == approx(compute_upper_bound_by_definition(x, 0.05), abs=1e-7)


def test_results_are_independent_of_row_order():
    random = np.random.default_rng(0)
    losses = random.random((500, 6)) ** 3
    losses[:, 1] = losses[::-1, 0]  # an exact tie, which rounding could break either way
    losses[:, 2:] = np.sqrt(losses[:, 2:])
    results = [certify(random.permutation(losses), L=1) for _ in range(6)]
    assert len({(c.pick, c.excess, c.risk, c.gap, tuple(c.may_be_best)) for c in results}) == 1


def test_certify_uses_column_names_and_scales_with_L():
    frame = pd.DataFrame(7 * np.tile(TABLE, (40, 1)), columns=["a", "b", "c"])
    named = certify(frame, pick="b", L=7)
    assert (named.pick, named.may_be_best, named.excess) == ("b", ["a", "b"], approx(7 * 0.05431458))
    assert certify(frame, L=7).pick == "a" and certify(frame, pick=2, L=7).pick == "c"


def test_certify_handles_degenerate_tables():
    assert certify(TABLE[:, :1], L=1).excess == 0
    assert certify([[0.2, 0.7]], L=1).excess == approx(1 - 0.05 * 1.5)  # one row: 1 − α(1 − d)
    assert certify([[1, 0]], pick=0).excess == certify([[1, 0]], pick=0).risk == 1
    assert certify(np.tile([0.1, 0.1, 0.9], (200, 1)), L=1).may_be_best == [0, 1]


@pytest.mark.parametrize(
    ("losses", "options", "message"),
    [
        ([[0.1, 1.5]], {"L": 1}, r"row 1 .* column 1 holds 1\.5"),
        ([[0.1, 0], [-1, 0]], {}, "row 2 .* column 0 holds -1"),
        ([[np.nan]], {}, "missing value"),
        (np.ma.array([[0.1, 0.2]], mask=[[0, 1]]), {}, "row 1 .* column 1 holds a missing value"),
        ([["a"]], {}, "table of numbers"),
        ([0.1, 0.2], {}, "rows and columns"),
        (TABLE, {"pick": 3, "L": 1}, "pick must be"),
        (pd.DataFrame(TABLE), {"pick": "z", "L": 1}, "pick must be"),
        (TABLE, {"delta": 1}, "delta must be"),
    ],
)
def test_invalid_input_error_names_cause(losses, options, message):
    with pytest.raises(ValueError, match=message):
        certify(losses, **options)


@pytest.mark.parametrize("M", [2, 3, 5])
@pytest.mark.parametrize("share", [0.95, 1.05])
def test_excess_coverage_is_tight_for_rare_losses(M, share):
    """The oracle has risk 0 and each rival a small risk, so a rival with no observed loss can be selected.

    Just above the certified risk the failure probability approaches δ, so a less conservative level fails this test.
    """
    n, delta = 100, 0.2
    rare_risk = 1 - (share * delta / (M - 1)) ** (1 / n)
    failure_probability = 0
    for ones in range(n + 1):
        losses = np.c_[np.arange(n) < ones, np.zeros((n, M - 1))]
        failure_probability += (
            (M - 1) * binom.pmf(ones, n, rare_risk) * (certify(losses, pick=0, delta=delta).excess < rare_risk)
        )
    assert failure_probability == approx(share * delta if share < 1 else 0)


def test_risk_coverage_is_tight():
    n, delta, M = 100, 0.2, 3
    assert (1 - certify(np.zeros((n, M)), delta=delta).risk) ** n == approx(delta / M)


def test_tiny_losses_use_maximum_bet_fraction():
    assert certify(np.full((50, 1), 1e-9), delta=0.999, L=1).risk == approx(
        1 - (1 - 1e-9) * 0.999 ** (1 / 50), rel=1e-9
    )


@pytest.mark.parametrize("seed", range(6))
def test_leads_match_the_definition(seed):
    losses = np.random.default_rng(seed).beta(2, [5, 5, 4.8, 1], (80, 4))
    certificate = certify(3 * losses, pick=2, L=3)
    upper = {
        j: compute_upper_bound_by_definition((1 + losses[:, 2] - losses[:, j]) / 2, 0.05 / 3)
        for j in certificate.may_be_best
        if j != 2
    }
    assert certificate.leads == approx({j: 3 * (2 * u - 1) for j, u in upper.items()}, abs=1e-6)
    assert 3 not in certificate.leads and list(certificate.leads.values()) == sorted(
        certificate.leads.values(), reverse=True
    )
    assert certificate.excess == max(certificate.leads.values())


def test_rows_needed_matches_reference_values():
    certificate = certify(TABLE, pick=1, L=1)
    assert (certificate.rows_needed(0.05), certificate.rows_needed(0.03), certificate.rows_needed(1)) == (264, 2449, 1)
    for target in (0.02, 0.01):
        with pytest.raises(UnreachableTarget, match="gap, 0.02"):
            certificate.rows_needed(target)


@pytest.mark.parametrize("seed", range(10))
def test_rows_needed_matches_tiled_table(seed):
    losses = np.random.default_rng(seed).random((6, 4)) ** 2
    losses, pick = (losses > 0.3 if seed % 2 else losses), seed % 4
    certificate = certify(losses, pick, L=1)
    target = certificate.gap + 0.03
    repeat_count = math.ceil(certificate.rows_needed(target) / 6)
    excess = [certify(np.tile(losses, (k, 1)), pick, L=1).excess for k in (repeat_count, repeat_count - 1)]
    assert excess[0] <= target < excess[1]


@pytest.mark.parametrize("pick", [None, "logistic", "extra trees"])
def test_certify_each_matches_certify(pick):
    table, deltas = example_table(), np.geomspace(1e-9, 0.9, 30)
    for delta, certificate in zip(deltas, certify_each(table, deltas, pick), strict=True):
        single = certify(table, pick, delta)
        assert (certificate.may_be_best, certificate.rows_needed(0.05)) == (
            single.may_be_best,
            single.rows_needed(0.05),
        )
        assert (certificate.excess, certificate.risk, certificate.leads) == (
            approx(single.excess),
            approx(single.risk),
            approx(single.leads),
        )


def test_summary_repr_and_frame_contain_results():
    frame = pd.DataFrame(np.tile(TABLE, (40, 1)), columns=["a", "b", "c"])
    frame.attrs.update(loss="the Brier score", L=1)
    certificate = certify(frame, "b")
    for part in (
        "n = 200",
        "M = 3",
        "Brier",
        "95% confidence (δ = 0.05)",
        "0.0543",
        "0.3405",
        "“a”, “b”.",
        "independent",
    ):
        assert part in certificate.summary()
    assert repr(certificate).startswith("Certificate(pick='b', excess=0.0543, risk=0.3405, may_be_best=['a', 'b']")
    assert "With 99.9999999999999999% " in certify(frame, delta=1e-18).summary()
    single = certify(frame[["b"]])
    assert "excess" not in repr(single) and "best" not in single.summary() and f"{single.risk:.4f}" in single.summary()
    table = certificate.to_frame()
    assert table[["pick", "may_be_best"]].to_numpy().tolist() == [[False, True], [True, True], [False, False]]
    assert table["lead"].dropna().to_dict() == {"a": approx(0.05431458, abs=5e-9)}


def test_vacuous_bound_sets_says_nothing():
    table = np.tile(TABLE, (40, 1))
    assert not certify(table, L=1).says_nothing and certify(table, L=1).advice == ""
    vacuous = certify(table, L=10**6)
    assert vacuous.says_nothing and "says nothing" in vacuous.summary() and "cap" in vacuous.advice
    assert certify([[1, 0]], pick=0).says_nothing and certify([[1]]).says_nothing


def test_certificate_is_unaffected_by_input_mutation():
    table = np.asfortranarray(TABLE.copy())
    certificate = certify(table, pick=1, L=1)
    table[:] = 0
    assert certificate.rows_needed(0.05) == 264


@pytest.mark.parametrize("rare_risk", [0.014, 0.02, 0.035, 0.05, 0.1])
def test_exact_coverage_on_rare_large_losses(rare_risk):
    """One model has the constant loss 0.005, the other Bernoulli losses. At 0.014, a quarter of samples have no 1."""
    n, failure_probability = 100, 0
    for ones in range(n + 1):
        losses = np.c_[np.full(n, 0.005), np.arange(n) < ones]
        failure_probability += binom.pmf(ones, n, rare_risk) * (certify(losses, pick=1, L=1).excess < rare_risk - 0.005)
    assert failure_probability <= 0.05


ENTRY_POINTS = [
    certify,
    lambda losses, **options: certify_each(losses, [0.1], **options),
    lambda losses, **options: compare_to_baseline(losses, 0, **options),
]


@pytest.mark.parametrize("function", ENTRY_POINTS)
@pytest.mark.parametrize("convert", [np.array, pd.DataFrame, list])
def test_L_is_required_unless_every_loss_is_binary(function, convert):
    losses = [[0, 1]] * 5000
    function(convert(losses))
    for value in (0.5, 1e-9, 100):
        with pytest.raises(Refusal, match=f"^L, .* must be stated .* row 5001 .* column 1 holds {value}"):
            function(convert([*losses, [1, value]]))
    function(convert([*losses, [1, 0.5]]), L=1)


@pytest.mark.parametrize("L", [0.3, 0.1, 0.7, 1e-5, 123.456])
def test_float32_losses_equal_to_L_are_accepted(L):
    pattern = np.tile([[0, 1], [1, 0], [0, 0], [0, 1]], (10, 1))
    certificate = certify((L * pattern).astype(np.float32), pick=1, L=L)
    assert certificate.excess == approx(L * certify(pattern, pick=1).excess, rel=1e-6)
    assert certify(np.full((5, 1), L, np.float32), L=L).risk <= L
    with pytest.raises(Refusal, match="must lie from 0 to L"):
        certify(L * 1.000001 * pattern, L=L)


def test_summary_replaces_control_characters_in_names():
    frame = pd.DataFrame(np.zeros((9, 3)), columns=["a\u202eb", "c\x00\n\x85\u2066", ("日本", "x")])
    frame.attrs.update(loss="bad\x1b", provenance=["Only rows where “x\u202d” is 1."])
    summary = certify(frame).summary()
    assert summary.isprintable() and "“a\ufffdb”" in summary and "日本" in summary


@pytest.mark.parametrize(
    ("scale", "attrs", "mean", "excess", "risk"),
    [
        (1, {}, "error rate of “a” was 25.00%", "{:.2f} percentage points above", "at most {:.2f}%"),
        (1, {"L": 1, "score_range": (0, 1), "is_rate": True}, "success rate of “a” was 75.00%", "{:.2f} percentage points below", "at least {1:.2f}%"),
        (100, {"L": 100, "score_range": (0, 100)}, "mean score of “a” was 75.0000", "{:.4f} below", "at least {1:.4f}"),
        (100, {"L": 100, "is_rate": True}, "error rate of “a” was 25.00%", "{:.2f} percentage points above", "at most {:.2f}%"),
        (100, {"L": 100}, "mean loss of “a” was 25.0000", "{:.4f} above", "at most {:.4f}"),
    ],
)  # fmt: skip
def test_summary_uses_units_of_table(scale, attrs, mean, excess, risk):
    pattern = np.tile([[0, 1], [1, 0], [0, 0], [0, 0]], (50, 1))
    frame, unscaled = pd.DataFrame(scale * pattern, columns=["a", "b"]), certify(pattern)
    frame.attrs.update(attrs)
    summary = certify(frame).summary()
    assert mean in summary and excess.format(100 * unscaled.excess) in summary
    assert risk.format(100 * unscaled.risk, 100 - 100 * unscaled.risk) in summary


def test_summary_states_groups_and_provenance():
    frame = pd.DataFrame([[0.5, 0.25]] * 40)
    frame.attrs.update(is_rate=True, group_column="passage", provenance=["Filter sentence.", "Missing sentence."])
    summary = certify(frame).summary()
    for part in ("n = 40 groups", "Filter sentence. Missing sentence.", "the groups are independent", "25.00%"):
        assert part in summary
