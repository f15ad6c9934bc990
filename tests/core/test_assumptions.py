import numpy as np
import pytest
from scipy import stats

from oracle_core import Refusal
from oracle_core.assumptions import SCENARIOS, simulate_scenario
from oracle_core.assumptions.majority_vote import MAX_FLIPPERS, draw_lowest_loss_counts


def make_setting_column(scenario):
    domain = SCENARIOS[scenario].domain
    settings = domain.low + (domain.high - domain.low) * np.linspace(0, 1, 12)[:, None] ** 3
    return settings.round() if domain.is_integer else settings.clip(max=domain.high)


@pytest.mark.parametrize(
    ("scenario", "setting", "expected_bound", "expected_probability"),
    [
        ("valid", None, 0.07740455, 4.258e-7),
        ("no_tolerance", None, 0.07740455, 0.12982222),
        ("no_tolerance", 0.1, 0.07740455, 0.99899241),
        ("duplicates", None, 0.07740455, 0.23766308),
        ("duplicates", 5, 0.07740455, 0.05833459),
        ("no_factor", None, 0.00243415, 0.65532346),
        ("unbounded", None, 0.09361652, 0.36769542),
    ],
)
def test_scenario_matches_reference_values(scenario, setting, expected_bound, expected_probability):
    result = simulate_scenario(scenario, setting, trials=4000)
    assert result.claimed_bound == pytest.approx(expected_bound, abs=5e-9)
    assert result.failure_probability == pytest.approx(expected_probability, rel=1e-4 if scenario == "valid" else 1e-7)
    assert stats.binomtest(result.failures.sum(), 4000, expected_probability).pvalue > 0.001


def test_outside_scenario_matches_reference_values():
    result = simulate_scenario("outside", trials=400)
    assert result.claimed_bound == pytest.approx(0.22, abs=5e-5)
    assert result.failure_probability is None
    assert result.failures.mean() == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("loss_size", [1, 2.5, 50, 100, 200, 201, 10_000])
def test_unbounded_probability_matches_scipy(loss_size):
    expected = stats.binom.cdf(200 // loss_size, 1000, 0.4 / loss_size)
    assert simulate_scenario("unbounded", loss_size).failure_probability == pytest.approx(expected, rel=1e-9)


def test_lowest_loss_counts_match_direct_vote():
    n, trials, flipper_counts = 40, 13, np.array([7, 1, 2, 500, 30])
    packed = np.frombuffer(np.random.default_rng(1).bytes(trials * MAX_FLIPPERS * n // 8), np.uint8)
    tables = np.unpackbits(packed).reshape(trials, MAX_FLIPPERS, n).astype(int)
    actual = draw_lowest_loss_counts(np.random.default_rng(1), flipper_counts, n, trials)
    for row, count in enumerate(flipper_counts):
        for trial, losses in enumerate(tables[:, :count]):
            voters = np.array([1 - flipper if flipper.mean() > 0.5 else flipper for flipper in losses])
            shares = voters.mean(axis=0)
            vote = np.where(shares == 0.5, voters[0], shares > 0.5)
            assert actual[row, trial] == min(vote.sum(), losses.sum(axis=1).min())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_corrected_bound_holds_at_every_setting(scenario):
    result = simulate_scenario(scenario, make_setting_column(scenario))
    assert np.all(result.corrected.failure_probability <= result.delta)
    assert np.all(result.corrected.failures.mean(axis=-1) <= result.delta)
    assert result.failures[0].mean() <= result.delta
    assert (result.failures[-1].mean() > result.delta) == (scenario != "valid")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_batch_matches_single_settings_and_extends_trials(scenario):
    settings = make_setting_column(scenario)[[0, 6, 11]]
    batch = simulate_scenario(scenario, settings, trials=35, seed=3)
    for row, setting in enumerate(settings.ravel()):
        single = simulate_scenario(scenario, setting, trials=14, seed=3)
        assert single.rival_wins.tolist() == batch.rival_wins[row, :14].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("unknown",), "scenario must"),
        (("duplicates", 2.5), "copies must"),
        (("no_factor", [0.1, 0.2]), "column"),
        (("valid", None, 0), "trials must"),
        (("valid", None, 1, -1), "seed must"),
    ],
)
def test_invalid_argument_raises_refusal(arguments, message):
    with pytest.raises(Refusal, match=message):
        simulate_scenario(*arguments)
