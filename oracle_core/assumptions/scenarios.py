"""Six scenarios, each with one oracle, rivals of one common risk, and one parameter that sets the violation.

The excess is therefore either 0 or the rivals' gap, and ties go to a rival. Loss counts are drawn by inverse transform,
so a trial keeps its random numbers when the parameter or the number of trials changes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..bounds import hoeffding_bound, squared_error_bound
from ..experiment import compute_column_shape, compute_slack_count, tied_risks
from ..law_batch import excess_laws
from ..numerics import binomial
from ..validation import SEED, Array, Domain, Numbers, check_choice, make_integer_domain
from .majority_vote import MAX_FLIPPERS, draw_lowest_loss_counts

TRIALS = make_integer_domain(1, 10_000)


@dataclass(frozen=True, eq=False)
class ScenarioResult:
    """The bounds and the simulated selections. A field that depends on a column of F settings has F rows.

    Attributes
    ----------
    n, M, delta, r_star
        The arguments of the claimed bound.
    rival_gap
        The excess of every candidate but the oracle.
    claimed_bound, corrected_bound
        The bound on the excess when the violation is ignored, and when it is accounted for.
    rival_wins : ndarray of bool, shape (trials,) or (F, trials)
        Whether a rival was selected in each trial.
    rival_probability
        The exact probability of that, or None where no formula is known.
    retest : ScenarioResult or None
        The selection repeated on a fresh sample, where the correction requires one.
    """

    n: Numbers
    M: Numbers
    delta: float
    r_star: Numbers
    rival_gap: Numbers
    claimed_bound: Numbers
    corrected_bound: Numbers
    rival_wins: Array
    rival_probability: Numbers
    retest: "ScenarioResult | None" = None

    @property
    def failures(self) -> Array:
        """Whether the excess exceeded `claimed_bound` in each trial."""
        return self.rival_wins & (self.rival_gap > self.claimed_bound)

    @property
    def failure_probability(self) -> Numbers:
        """The exact probability that the excess exceeds `claimed_bound`, or None."""
        if self.rival_probability is None:
            return None
        return self.rival_probability * (self.rival_gap > self.claimed_bound)

    @property
    def corrected(self) -> "ScenarioResult":
        """The result with the correction applied: its `claimed_bound` is valid."""
        return self.retest or replace(self, claimed_bound=self.corrected_bound)


@dataclass(frozen=True)
class Scenario:
    """`simulate_trials` takes `trials`, `seed` and a keyword argument named `parameter`, which lies in `domain`."""

    parameter: str
    domain: Domain
    default: float
    simulate_trials: Callable[..., ScenarioResult]


def simulate_scenario(scenario: str, setting: Numbers = None, trials: int = 100, seed: int = 0) -> ScenarioResult:
    """Repeat a selection under one violated assumption.

    Parameters
    ----------
    scenario : {"valid", "no_tolerance", "no_factor", "duplicates", "unbounded", "outside"}
    setting : float, array_like of shape (F, 1) or None
        The scenario's parameter; in the order above: the rivals' gap, ε, R*, the copies of each observation, the size
        of a rare loss, and the number of coin flippers. None takes `SCENARIOS[scenario].default`.
    trials : int
        The number of samples, from 1 to 10,000. A larger number extends the same trials.
    seed : int

    Examples
    --------
    >>> result = simulate_scenario("duplicates", 10)
    >>> round(result.failure_probability, 4), result.corrected.failure_probability
    (0.2377, 0.0)
    """
    definition = SCENARIOS[check_choice("scenario", scenario, SCENARIOS)]
    setting = definition.domain.check_values(definition.parameter, definition.default if setting is None else setting)
    compute_column_shape(**{definition.parameter: setting})
    trials, seed = int(TRIALS.check_scalar("trials", trials)), int(SEED.check_scalar("seed", seed))
    return definition.simulate_trials(trials, seed, **{definition.parameter: setting})


def _draw_lowest_counts(n: Numbers, risk: Numbers, model_count: Numbers, trials: int, seed: list[int]) -> Array:
    """Draw the minimum of `model_count` independent Binomial(n, risk) counts, once per trial."""
    uniform = np.random.default_rng(seed).random(trials)
    levels = -np.expm1(np.log1p(-uniform) / model_count)
    return binomial.compute_quantile(np.maximum(levels, 1e-300), n, risk)


def _simulate_selection(
    n: Numbers, M: Numbers, r_star: Numbers, gap: Numbers, trials: int, seed: list[int], epsilon: Numbers = 0
) -> tuple[Array, Numbers]:
    """Return whether a rival wins in each trial, and the exact probability of that, for Bernoulli losses."""
    oracle_counts = _draw_lowest_counts(n, r_star, 1, trials, [*seed, 0])
    rival_counts = _draw_lowest_counts(n, r_star + gap, M - 1, trials, [*seed, 1])
    probability = excess_laws(tied_risks(M, r_star, gap), n, epsilon).exceeds(0)
    rival_wins = rival_counts <= oracle_counts + compute_slack_count(n, epsilon)
    return rival_wins, probability if probability.ndim > 1 else probability.item()


def _simulate_hoeffding(
    trials: int, seed: int, gap: Numbers = 0.08, epsilon: Numbers = 0, copies: Numbers = 1
) -> ScenarioResult:
    """About 2,000 rows and 10 models. The claimed bound omits `epsilon` and counts every copy as an observation."""
    M, delta, r_star = 10, 0.05, 0.3
    independent_count = 2000 // copies
    n = independent_count * copies
    claimed = hoeffding_bound(n, M, delta).excess
    corrected = hoeffding_bound(independent_count, M, delta, epsilon).excess
    selection = _simulate_selection(independent_count, M, r_star, gap, trials, [seed], epsilon)
    return ScenarioResult(n, M, delta, r_star, gap, claimed, corrected, *selection)


def _simulate_missing_factor(trials: int, seed: int, r_star: Numbers) -> ScenarioResult:
    """The claimed bound is the squared-error penalty alone, at η = 1/4."""
    n, M, delta, gap = 10_000, 5, 0.1, 0.0025
    bound = squared_error_bound(n, M, delta, eta=0.25, L=1, r_star=r_star)
    selection = _simulate_selection(n, M, r_star, gap, trials, [seed])
    return ScenarioResult(n, M, delta, r_star, gap, bound.penalty, bound.excess, *selection)


def _simulate_unbounded_loss(trials: int, seed: int, loss_size: Numbers) -> ScenarioResult:
    """The oracle always loses 0.2. Its rival loses `loss_size` or 0, with mean 0.4. The claimed bound takes L = 1."""
    n, M, delta, r_star, gap = 1000, 2, 0.05, 0.2, 0.2
    loss_probability, max_winning_count = (r_star + gap) / loss_size, compute_slack_count(n, r_star / loss_size)
    probability = binomial.compute_cdf(max_winning_count, n, loss_probability)
    return ScenarioResult(
        *(n, M, delta, r_star, gap),
        claimed_bound=hoeffding_bound(n, M, delta).excess,
        corrected_bound=hoeffding_bound(n, M, delta, L=loss_size).excess,
        rival_wins=_draw_lowest_counts(n, loss_probability, 1, trials, [seed, 0]) <= max_winning_count,
        rival_probability=probability if probability.ndim else probability.item(),
    )


def _simulate_outside_model(trials: int, seed: int, flippers: Numbers) -> ScenarioResult:
    """The dictionary holds the oracle and the flippers. Their vote joins it after the sample has been seen."""
    n, M, delta, r_star, gap = 400, flippers + 1, 0.05, 0.25, 0.25
    # The correction selects between the oracle and the vote on a fresh sample, for which both are fixed.
    corrected = hoeffding_bound(n, 2, delta).excess
    retest = ScenarioResult(
        n, 2, delta, r_star, gap, corrected, corrected, *_simulate_selection(n, 2, r_star, gap, trials, [seed, 2])
    )
    generator = np.random.default_rng([seed, 1])
    rival_counts = draw_lowest_loss_counts(generator, np.ravel(flippers).astype(np.intp), n, trials)
    rival_wins = rival_counts <= _draw_lowest_counts(n, r_star, 1, trials, [seed, 0])
    return ScenarioResult(
        *(n, M, delta, r_star, gap),
        claimed_bound=hoeffding_bound(n, M, delta).excess,
        corrected_bound=corrected,
        rival_wins=rival_wins.reshape(*np.shape(flippers)[:-1], trials),
        rival_probability=None,
        retest=retest,
    )


SCENARIOS = {
    "valid": Scenario("gap", Domain("a number from 0.001 to 0.2", 0.001, 0.2), 0.08, _simulate_hoeffding),
    "no_tolerance": Scenario("epsilon", Domain("a number from 0 to 0.2", 0, 0.2), 0.05, _simulate_hoeffding),
    "no_factor": Scenario("r_star", Domain("a number from 0 to 0.5", 0, 0.5), 0.3, _simulate_missing_factor),
    "duplicates": Scenario("copies", make_integer_domain(1, 50), 10, _simulate_hoeffding),
    "unbounded": Scenario("loss_size", Domain("a number from 1 to 10,000", 1, 10_000), 400, _simulate_unbounded_loss),
    "outside": Scenario("flippers", make_integer_domain(1, MAX_FLIPPERS), 400, _simulate_outside_model),
}
